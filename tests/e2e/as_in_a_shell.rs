//! What an honest program may do as it would in a shell, and that each allowance opens nothing more.

use crate::support::*;

/// With one case, which a program passes by printing `ok`.
fn site(settings: &str) -> Site {
    let site = Site::new();
    site.config(&format!("time_limit = 10\n{settings}\n"))
        .case("p/1", "", "ok");
    site
}

/// Grades under Landlock and, for root, as a spare user too.
fn at_each_level(site: &Site, file: &str, check: impl Fn(&Run)) {
    let arguments = format!("-s {file} --no-cache --json -");
    check(&site.judge(&arguments));
    if is_root() {
        // At this level, whatever programs must not see has to be closed to other users.
        Run::of(&mut site.shell("cp \"$(command -v judge)\" judge; chmod 700 . judge")).exits(0);
        let mut command = site.program(site.path("judge"));
        let run = run_refusing(
            NO_LANDLOCK,
            command
                .args(arguments.split(' '))
                .env("PATH", "/usr/bin:/bin"),
        );
        assert_eq!(run.json()["isolation"], "user");
        check(&run);
    }
}

fn c_program(body: &str) -> String {
    let headers = [
        "errno",
        "fcntl",
        "pthread",
        "semaphore",
        "signal",
        "stdio",
        "stdlib",
        "string",
        "unistd",
        "sys/mman",
        "sys/ptrace",
        "sys/wait",
    ];
    headers
        .map(|header| format!("#include <{header}.h>\n"))
        .concat()
        + body
}

#[test]
fn a_thread_has_as_much_stack_as_memory_allows() {
    if lacks(&["gcc"]) {
        return;
    }
    let program = |mebibytes: u32| {
        c_program(&format!(
            "int down(int n) {{ volatile char page[1024]; page[0] = n; return n ? down(n - 1) + page[0] : 0; }}\n\
             void *run(void *x) {{ down({mebibytes} * 1000); return x; }}\n\
             int main(void) {{ pthread_t t; pthread_create(&t, 0, run, 0); pthread_join(t, 0); puts(\"ok\"); }}"
        ))
    };
    let site = site("memory_limit = 64");
    site.write("modest.c", program(6))
        .write("greedy.c", program(200));
    site.grade("-s modest.c -s greedy.c").gives("AC, MLE");
}

#[test]
fn a_program_reads_its_own_proc_entry_and_no_other() {
    let site = site("");
    let can_read = |path: &str| format!("if read -r line <{path}; then");
    // More cases than one set of rules serves, so that each run is seen to get its own.
    for case in 2..60 {
        site.case(&format!("p/{case}"), "", "ok");
    }
    let mut script = format!("{} :; else exit 1; fi\n", can_read("/proc/self/maps"));
    for other in [
        "/proc/$PPID/status".into(),
        "/proc/1/cmdline".into(),
        format!("/proc/{}/status", std::process::id()),
    ] {
        script += &format!("{} exit 2; fi\n", can_read(&other));
    }
    let answer = site.path("cases/p/1.out");
    script += &format!(
        "{} exit 3; fi\n",
        can_read(&format!("/proc/self/root{}", answer.display()))
    );
    script += "if echo name >/proc/self/comm; then exit 4; fi\necho ok";
    site.write("p.sh", script).grade("-s p.sh -j 1").gives("AC");
}

#[test]
fn multiprocessing_works_where_processes_are_allowed() {
    if lacks(&["python3"]) {
        return;
    }
    let program = "import multiprocessing as m\n\
                   if __name__ == '__main__':\n    \
                       count = m.Value('i', 1)\n    \
                       for method in ['fork', 'spawn']:\n        \
                           with m.get_context(method).Pool(2) as pool: assert pool.map(abs, [-1, -2]) == [1, 2]\n    \
                       print('ok')\n";
    let site = site("allow_processes = true");
    site.write("p.py", program).grade("-s p.py").gives("AC");
    site.config("").grade("-s p.py").gives("RE");
}

#[test]
fn shared_memory_is_the_runs_own_and_counts_as_memory() {
    if lacks(&["gcc"]) {
        return;
    }
    let outside = tempfile::NamedTempFile::new_in("/dev/shm").unwrap();
    let outside_name = outside.path().file_name().unwrap().display().to_string();
    let own_name = format!("{outside_name}-own");
    let site = site("allow_processes = true\nmemory_limit = 32");
    site.case("p/2", "", "ok");
    let private = format!(
        "int main(void) {{\n\
           if (shm_open(\"/{outside_name}\", O_RDWR, 0) >= 0 || shm_open(\"/{outside_name}\", O_RDONLY, 0) >= 0) return 1;\n\
           if (shm_unlink(\"/{outside_name}\") == 0) return 2;\n\
           if (shm_open(\"/{own_name}\", O_RDWR | O_CREAT | O_EXCL, 0600) < 0) return 3;\n\
           if (sem_open(\"/{own_name}\", O_CREAT | O_EXCL, 0600, 1) == SEM_FAILED) return 4;\n\
           if (open(\"/dev/shm/../..{}\", O_RDWR) >= 0) return 5;\n\
           puts(\"ok\"); }}",
        site.path("cases/p/1.out").display()
    );
    site.write("private.c", c_program(&private));
    at_each_level(&site, "private.c", |run| _ = run.gives("AC"));
    assert!(outside.path().exists() && !outside.path().with_file_name(own_name).exists());

    let hoards = "int main(void) { static char block[1 << 20]; int file = shm_open(\"/x\", O_RDWR | O_CREAT, 0600);\n\
                  shm_unlink(\"/x\"); for (int i = 0; i < 48; i++) write(file, block, sizeof block); puts(\"ok\"); }";
    site.write("hoards.c", c_program(hoards))
        .grade("-s hoards.c")
        .gives("MLE");
}

#[test]
fn tmpfile_works_without_a_seccomp_listener_and_opens_no_more_of_tmp() {
    if lacks(&["gcc", "g++"]) {
        return;
    }
    let site = site("");
    let outside = tempfile::NamedTempFile::new_in("/tmp").unwrap();
    let body = format!(
        "int main(void) {{ char word[9]; FILE *file = tmpfile(); fputs(\"ok\", file); rewind(file);\n\
         if (fopen(\"{0}\", \"r\") || fopen(\"{0}-new\", \"w\")) return 1;\n puts(fgets(word, 9, file)); }}",
        outside.path().display()
    );
    site.write("p.c", c_program(&body))
        .write("p.cpp", c_program(&body));
    run_refusing(NO_LISTENER, &mut site.command("-s p.c -s p.cpp --json -")).gives("AC, AC");
}

const SANITIZED: &str = "[languages.c]\nflags = \"-g -fsanitize=address,undefined\"";

#[test]
fn sanitizers_pass_a_clean_program_and_find_faults() {
    if lacks(&["gcc"]) {
        return;
    }
    let site = site(SANITIZED);
    site.write(
        "clean.c",
        c_program("int main(void) { free(malloc(9)); puts(\"ok\"); }"),
    );
    site.write(
        "leaks.c",
        c_program("int main(void) { for (int i = 0; i < 9; i++) malloc(9); puts(\"ok\"); }"),
    );
    site.write(
        "overruns.c",
        c_program("int main(void) { char *p = malloc(2); strcpy(p, \"ok\"); puts(p); }"),
    );
    at_each_level(&site, "clean.c", |run| _ = run.gives("AC"));
    site.grade("-s leaks.c -s overruns.c")
        .gives("RE, RE")
        .says("memory leak");
}

#[test]
fn valgrind_can_run_a_program() {
    if lacks(&["gcc", "valgrind"]) {
        return;
    }
    let site = site("[languages.c]\nrun = \"valgrind -q {binary}\"");
    site.write("p.c", c_program("int main(void) { puts(\"ok\"); }"));
    site.grade("-s p.c").gives("AC");
}

#[test]
fn tracing_reaches_no_process_outside_the_run() {
    if lacks(&["gcc"]) {
        return;
    }
    let mut bystander = std::process::Command::new("sleep")
        .arg("60")
        .spawn()
        .unwrap();
    let attaches = |pid: &str| format!("if (ptrace(PTRACE_ATTACH, {pid}, 0, 0) == 0) return 1;");
    let site = site(SANITIZED);
    site.write(
        "outward.c",
        c_program(&format!(
            "int main(void) {{ {} puts(\"ok\"); }}",
            attaches(&bystander.id().to_string())
        )),
    );
    at_each_level(&site, "outward.c", |run| _ = run.gives("AC"));
    bystander.kill().unwrap();
    bystander.wait().unwrap();

    // Without a sanitizer, a program cannot trace even its own child.
    let inward = format!(
        "int main(void) {{ int child = fork(); if (!child) return sleep(5); {} puts(\"ok\"); }}",
        attaches("child")
    );
    site.config("allow_processes = true")
        .write("inward.c", c_program(&inward))
        .grade("-s inward.c")
        .gives("AC");
}

#[test]
fn a_link_that_a_program_was_given_lets_it_change_nothing() {
    let site = site("output_file = \"out.txt\"\nallow_processes = true");
    site.write("ada/p.sh", "echo x >>lib.sh; mv lib.sh out.txt; true")
        .write("ada/lib.sh", "ok");
    site.grade("-s ada")
        .gives("WA")
        .says("did not write out.txt");
    assert_eq!(site.read("ada/lib.sh"), "ok");
}

#[test]
fn touching_a_file_makes_it() {
    if lacks(&["python3"]) {
        return;
    }
    let site = site("");
    site.write(
        "p.py",
        "import os, pathlib\npathlib.Path('ok').touch()\nos.utime('ok')\nprint(*os.listdir())\n",
    );
    at_each_level(&site, "p.py", |run| _ = run.gives("AC"));
}
