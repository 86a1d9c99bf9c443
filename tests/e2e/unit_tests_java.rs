//! Grading with a teacher's JUnit tests.

use crate::support::*;

const RIGHT: &str = "public class Calc {\n    static int add(int a, int b) {\n        return a + b;\n    }\n    static int half(int n) { return n / 2; }\n}\n";
const JUNIT_4: &str = r#"import org.junit.*;
import static org.junit.Assert.*;
@FixMethodOrder(org.junit.runners.MethodSorters.NAME_ASCENDING)
public class CalcTest {
    @Test public void a() { assertEquals(3, Calc.add(1, 2)); }
    @Test public void b() { assertEquals(5, Calc.add(5, 0)); }
    @Test public void c() {
        assertEquals(5, Calc.half(10));
    }
    @Ignore @Test public void later() { fail(); }
}
"#;
const JUNIT_5: &str = r#"import org.junit.jupiter.api.*;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import static org.junit.jupiter.api.Assertions.*;
@TestMethodOrder(MethodOrderer.MethodName.class)
class CalcTest {
    @ParameterizedTest @CsvSource({"1,2,3", "5,0,5"})
    void adds(int a, int b, int sum) { assertEquals(sum, Calc.add(a, b)); }
    static Calc[] all() { return new Calc[] { new Calc() }; }
    @ParameterizedTest(name = "Halves an even number") @org.junit.jupiter.params.provider.MethodSource("all")
    void halves(Calc unused) {
        assertEquals(5, Calc.half(10));
    }
}
"#;

fn course(tests: &str) -> Site {
    let site = Site::new();
    site.config("[problems.calc]\ntests = 'cases/calc/CalcTest.java'\nsolver = 'solutions/Calc.java'\ntime_limit = 2\n")
        .write("cases/calc/CalcTest.java", tests)
        .write("solutions/Calc.java", RIGHT);
    site
}

fn grades_a_class(tests: &str) -> Run {
    let misbehaving = |statement: &str| {
        RIGHT.replace(
            "return a + b",
            &format!("if (a == 1) {{ {statement} }} return a + b"),
        )
    };
    let site = course(tests);
    site.write("class/a-right/Calc.java", format!("package hw1; {RIGHT}"))
        .write(
            "class/b-partly/Calc.java",
            misbehaving("a /= 0;").replace("/ 2", "/ 3"),
        )
        .write("class/c-loops/Calc.java", misbehaving("while (b > 0) { }"))
        .write(
            "class/d-exits/Calc.java",
            misbehaving("System.exit(0);").replace("/ 2", "/ 3"),
        )
        .write("class/e-misspelt/Calc.java", RIGHT.replace("half", "halve"));
    let run = site.grade("--class class");
    assert_eq!(
        run.exits(1).grid(),
        "a-right: AC AC AC; b-partly: RE AC WA; c-loops: TLE AC AC; d-exits: RE AC WA; e-misspelt: AC AC RE",
        "{}",
        run.stderr
    );
    run.says("ArithmeticException at Calc.java:3")
        .says("`half` is at Calc.java:5")
        .says("assertEquals(5, Calc.half(10));")
        .says("need `half(int)`, which is not there; is `halve` at Calc.java:5")
        .never_says("org.junit");
    run
}

#[test]
fn junit_4_grades_a_class() {
    if !lacks(&["javac"]) && !lacks_package("junit4", "/usr/share/java/junit4.jar") {
        grades_a_class(JUNIT_4).says("the solver skips 1 test");
    }
}

#[test]
fn junit_5_grades_a_class() {
    if !lacks(&["javac"]) && !lacks_package("junit5", "/usr/share/java/junit-jupiter-api.jar") {
        grades_a_class(JUNIT_5).says("Halves an even number");
    }
}

#[test]
fn what_the_whole_test_class_needs_is_named_in_a_compile_error() {
    if lacks(&["javac"]) || lacks_package("junit4", "/usr/share/java/junit4.jar") {
        return;
    }
    let site = course(&JUNIT_4.replace("CalcTest {", "CalcTest { int secret = Calc.half(987654);"));
    let run = site
        .write("Calc.java", RIGHT.replace("half", "halve"))
        .grade("-s Calc.java");
    run.gives("CE")
        .says("method half(int)")
        .never_says("987654");
}
