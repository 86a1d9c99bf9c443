package judge.harness;

import java.io.BufferedReader;
import java.io.File;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The plan that comes from the judge, and the records that go back to it. */
public final class JudgeRecords {
    private static final int MESSAGE_CHARACTERS = 2000;
    private static final Pattern COMPARISON =
            Pattern.compile("(?s)(.*?)(?: ==> | )?expected: ?<(.*)> but was: ?<(.*)>");
    private static volatile String missingInUse;

    /** The test classes, each with its package. */
    final List<String> classes = new ArrayList<>();
    /** The ids to run, in groups that follow each other. Without any, every test runs. */
    final List<List<String>> rounds = new ArrayList<>();
    /** Where every test runs, the ids of those that have run already. */
    final List<String> leftOut = new ArrayList<>();

    private final PrintStream stream = new PrintStream(new FileOutputStream(FileDescriptor.out));
    private final PrintStream stdout = new UnclosableStream(System.out);
    private String mark;
    private String studentClasses;
    private String testClasses;
    private int threadsAtStart;

    /** Each line of the plan is a word, a space and a value. */
    JudgeRecords() throws IOException {
        System.setOut(stdout);
        BufferedReader plan = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String line = plan.readLine(); line != null; line = plan.readLine()) {
            String[] parts = line.split(" ", 2);
            switch (parts[0]) {
                case "mark": mark = parts[1]; break;
                case "student": studentClasses = parts[1]; break;
                case "tests": testClasses = parts[1]; break;
                case "class": classes.add(parts[1]); break;
                case "skip": leftOut.add(parts[1]); break;
                case "round": rounds.add(new ArrayList<>()); break;
                default: rounds.get(rounds.size() - 1).add(parts[1]);
            }
        }
    }

    /** The records share a file descriptor with System.out, so a program must not close that. */
    private static final class UnclosableStream extends PrintStream {
        UnclosableStream(PrintStream target) throws IOException {
            super(target, true, "UTF-8");
        }

        @Override
        public void close() {
            flush();
        }
    }

    /** Stands for the body of a method of the tests that does not compile with the student's code. */
    public static Error missing(String what) {
        missingInUse = what;
        return new LinkageError(what);
    }

    void send(String event) {
        send(" ", event, "");
    }

    void start(String id, String name, String file, String title) {
        missingInUse = null;
        threadsAtStart = Thread.activeCount();
        send("!", "start", field("id", id) + field("name", name) + field("file", file) + field("title", title));
    }

    /** The failure is null after a pass. */
    void end(String failure) {
        String actual = missingInUse == null ? failure : failureOf(new LinkageError());
        send("!", "end", ",\"failure\":" + actual);
        // JUnit's own timeout leaves its thread running, and that would use the later tests' time.
        if (actual != null && Thread.activeCount() > threadsAtStart) {
            Runtime.getRuntime().halt(0);
        }
    }

    /** No test whose id starts with the prefix can run. */
    void blocked(String prefix, String failure) {
        send(" ", "blocked", field("id", prefix) + ",\"failure\":" + failure);
        missingInUse = null;
    }

    void finish() {
        send("done");
        Runtime.getRuntime().halt(0);
    }

    static String skipped(String reason) {
        return "{\"kind\":\"skipped\"" + field("message", reason) + "}";
    }

    /** A class's name without its package, which is the student's to choose. */
    static String simpleName(String className) {
        return className.substring(className.lastIndexOf('.') + 1);
    }

    String failureOf(Throwable thrown) {
        if (missingInUse != null) {
            return "{\"kind\":\"raised\"" + field("missing", missingInUse) + "}";
        }
        Throwable error = thrown;
        while (error instanceof ExceptionInInitializerError && error.getCause() != null) {
            error = error.getCause();
        }
        String own = placeIn(studentClasses, error);
        boolean isAssertion = error instanceof AssertionError && own == null;
        if (own == null && error.getCause() != null) {
            own = placeIn(studentClasses, error.getCause());
        }
        String places = ",\"place\":" + own + ",\"test_place\":" + placeIn(testClasses, thrown);
        String message = error.getMessage() == null ? "" : error.getMessage();
        if (!isAssertion) {
            String name = error.getClass().getName();
            return "{\"kind\":\"raised\"" + field("exception", name) + field("message", message) + places + "}";
        }
        Matcher parts = COMPARISON.matcher(message);
        if (!parts.matches()) {
            return "{\"kind\":\"wrong\"" + field("message", message) + places + "}";
        }
        String values = field("expected", whole(error, "getExpected", parts.group(2)))
                + field("got", whole(error, "getActual", parts.group(3)));
        return "{\"kind\":\"wrong\"" + field("message", parts.group(1)) + values + places + "}";
    }

    /** JUnit 4 shortens two strings in its message, and puts brackets into them. */
    private static String whole(Throwable error, String getter, String shown) {
        try {
            Object value = error.getClass().getMethod(getter).invoke(error);
            return value instanceof String ? (String) value : shown;
        } catch (ReflectiveOperationException absent) {
            return shown;
        }
    }

    private static String placeIn(String classFolder, Throwable error) {
        for (StackTraceElement frame : error.getStackTrace()) {
            String file = frame.getClassName().replace('.', '/') + ".class";
            if (frame.getLineNumber() > 0 && !file.startsWith("judge/") && new File(classFolder, file).exists()) {
                return "[" + quoted(frame.getFileName()) + "," + frame.getLineNumber() + "]";
            }
        }
        return null;
    }

    private synchronized void send(String sign, String event, String fields) {
        stdout.flush();
        stream.print(mark + sign + "{\"event\":\"" + event + "\"" + fields + "}\n");
        stream.flush();
    }

    private static String field(String name, String value) {
        return value == null ? "" : ",\"" + name + "\":" + quoted(value);
    }

    private static String quoted(String text) {
        StringBuilder json = new StringBuilder("\"");
        // Half of a surrogate pair is no character, and encoding turns it into a question mark.
        String start = text.substring(0, Math.min(text.length(), MESSAGE_CHARACTERS));
        for (char unit : new String(start.getBytes(StandardCharsets.UTF_8), StandardCharsets.UTF_8).toCharArray()) {
            if (unit < ' ' || unit > '~' || unit == '"' || unit == '\\') {
                json.append("\\u").append(Integer.toHexString(0x10000 | unit).substring(1));
            } else {
                json.append(unit);
            }
        }
        return json.append('"').toString();
    }
}
