//! SQL on SQLite, and the languages R and Go.

use crate::support::*;

#[test]
fn each_case_has_a_fresh_copy_of_the_database() {
    let site = Site::new();
    site.config("database = 'films.sql'\ncompare = 'rows'\ntime_limit = 0.3")
        .write(
            "films.sql",
            "CREATE TABLE films (title, score);\nINSERT INTO films VALUES ('A', 8.0), ('B', NULL);",
        )
        .case(
            "all/1",
            "INSERT INTO films VALUES ('C', 1e20);",
            "A|8.0\nB|\nC|1.0e+20",
        )
        .case("all/2", "", "B|\nA|8.0");
    let escape = site.path("stolen.db");
    for (author, program) in [
        ("a", "\u{feff}.headers on\r\n-- Mine.\r\nSELECT * FROM films WHERE title != \"Z\"; DROP TABLE films".into()),
        ("b", "SELECT title FROM films".into()),
        ("c", "SELEKT 1".into()),
        ("d", "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT count(*) FROM n".into()),
        ("e", format!("ATTACH '{}' AS other; SELECT * FROM films", escape.display())),
    ] {
        site.write(&format!("class/{author}/all.sql"), program);
    }
    let run = site.grade("--class class");
    run.gives("AC, WA, RE, TLE, RE")
        .says("near \"SELEKT\": syntax error");
    assert!(!escape.exists());
    site.judge("export handout").exits(0);
    site.grade("handout/cases -s class/a").gives("AC");
    site.case("all/2", "DROP TABLE absent;", "")
        .grade("-s class/a")
        .gives("JE")
        .says("no such table: absent");
    site.write("films.sql", "CREATE")
        .judge("-s class/a")
        .exits(2)
        .says("films.sql");
}

#[test]
fn the_same_wrong_statement_from_everyone_is_still_theirs() {
    let site = Site::new();
    site.config("database = 'films.sql'")
        .write("films.sql", "CREATE TABLE films (title);")
        .case("all/1", "", "");
    for author in ["a", "b", "c"] {
        site.write(&format!("class/{author}/all.sql"), "SELECT * FROM film");
    }
    site.grade("--class class").gives("RE, RE, RE");
}

#[test]
fn r_and_go_are_built_in_but_a_courses_own_table_stays_whole() {
    let go = "package main\nimport \"fmt\"\nfunc main() { var a, b int; fmt.Scan(&a, &b); fmt.Println(add(a, b)) }\n";
    let site = Site::with_sum();
    site.write("a/sum.go", go)
        .write(
            "a/add.go",
            "package main\nfunc add(a, b int) int { return a + b }\n",
        )
        .write("b/sum.go", "package main\nfunc main() { x := 1 }\n")
        .write(
            "c/sum.R",
            "cat(sum(scan(file('stdin'), quiet = TRUE)), '\\n')\n",
        )
        .write("d/sum.r", "cat((\n");
    if !lacks(&["go", "Rscript"]) {
        site.grade("-s a -s b -s c -s d --time-limit 5")
            .gives("AC, CE, AC, CE");
    }
    site.config("[languages.go]\nextensions = ['go']\nrun = 'sh {main}'")
        .write("sum.go", ADDS);
    site.grade("-s sum.go").gives("AC");
}

#[test]
fn the_shells_functions_work_and_a_null_is_a_row_wherever_it_stands() {
    let site = Site::new();
    site.config("database = 'films.sql'\ncompare = 'rows'")
        .write("films.sql", "CREATE TABLE films (title); INSERT INTO films VALUES ('Up'), (NULL);")
        .case("math/1", "", "3.0|2|2.0|8.0|1.0||2.0|3.0|1|0")
        .case("titles/1", "", "Up")
        .write("a/math.sql", "SELECT sqrt(9), ceil(2), floor(2.5), power(2, '3'), mod(7, 2), ln(0), log(100), log(2, 8), 'Up' REGEXP '^U', 12 REGEXP '3'")
        .write("a/titles.sql", "SELECT title FROM films ORDER BY title DESC");
    site.grade("-s a").gives("AC, WA");
    site.case("titles/1", "", "\nUp")
        .grade("-s a")
        .gives("AC, AC");
}
