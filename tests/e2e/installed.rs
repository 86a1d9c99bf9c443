//! What is installed on the machine: the cache notices it, and its lack is nobody's zero.

use crate::support::*;

#[test]
fn the_cache_tells_virtual_environments_and_their_packages_apart() {
    if lacks(&["python3"]) {
        return;
    }
    let site = Site::new();
    site.case("p/1", "", "1").write(
        "p.py",
        "import course_package\nprint(course_package.VALUE)\n",
    );
    Run::of(&mut site.shell("for name in a b; do python3 -m venv --without-pip $name; done"))
        .exits(0);
    let grade_with = |environment: &str, value: u32| {
        Run::of(&mut site.shell(&format!(
            "for packages in {environment}/lib/*/site-packages; do
                 mkdir -p $packages/course_package; echo VALUE = {value} >$packages/course_package/__init__.py
             done
             PATH=$PWD/{environment}/bin:$PATH judge -s p.py -v --json -"
        )))
    };
    grade_with("a", 1).gives("AC");
    let other = grade_with("b", 2);
    other.gives("WA").says("b/bin/python3");
    assert!(listed(&other.json()["tools"], &["path"]).ends_with("b/bin/python3"));
    grade_with("b", 1).gives("AC");
    Run::of(&mut site.shell("PATH=$PWD/a/bin:$PATH judge doctor || true")).says("a/bin/python3");
}

#[cfg(target_os = "linux")]
#[test]
fn an_added_language_whose_interpreter_cannot_start_gives_no_zero() {
    let site = Site::with_sum();
    site.write(
        "shims/toy",
        "#!/bin/sh\nreal=$(command -v sh | cat) && exec \"$real\" \"$@\"\n",
    )
    .write("sum.toy", ADDS)
    .write("crash/sum.toy", "exit 3")
    .config("[languages.toy]\nextensions = [\"toy\"]\nrun = \"shims/toy {main}\"");
    Run::of(&mut site.shell("chmod +x shims/toy")).exits(0);
    site.grade("-s sum.toy")
        .exits(2)
        .gives("JE")
        .says("toy does not work here");
    site.judge("doctor").says("toy         broken");
    site.config("[languages.toy]\nextensions = [\"toy\"]\nrun = \"sh {main}\"");
    site.grade("-s sum.toy -s crash").gives("AC, RE");
}

#[test]
fn a_module_that_every_program_lacks_is_the_courses_fault_in_shards_too() {
    if lacks(&["python3"]) {
        return;
    }
    let site = Site::with_sum();
    site.config("hidden = [\"2\"]")
        .write("class/ada/sum.py", "import absent_package\n")
        .write(
            "class/bob/sum.py",
            "# Mine.\nfrom absent_package.sums import add\n",
        )
        .write("class/cy/sum.sh", SUBTRACTS);
    let run = site.grade("--class class");
    run.exits(2)
        .says("absent_package")
        .never_says("failed_start");
    assert_eq!(
        run.results(&["verdict", "score"]),
        "JE null, JE null, WA 50.0"
    );
    for shard in 1..=2 {
        site.judge(&format!(
            "--class class --shard {shard}/2 --json {shard}.json"
        ));
    }
    site.grade("merge 1.json 2.json").gives("JE, JE, WA");
    site.write(
        "class/dee/sum.py",
        "print(sum(map(int, input().split())))\n",
    );
    site.grade("--class class").gives("RE, RE, WA, AC");
}
