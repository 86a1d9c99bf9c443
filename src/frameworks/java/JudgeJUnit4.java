package judge.harness;

import java.io.IOException;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.junit.runner.Description;
import org.junit.runner.JUnitCore;
import org.junit.runner.Request;
import org.junit.runner.Runner;
import org.junit.runner.manipulation.Filter;
import org.junit.runner.manipulation.NoTestsRemainException;
import org.junit.runner.notification.Failure;
import org.junit.runner.notification.RunListener;

/** Runs test classes with JUnit 4. */
public final class JudgeJUnit4 extends RunListener {
    private final JudgeRecords records;
    /** The ids of the parameterised tests. Two of them may be equal, so the very object comes first. */
    private final Map<Description, String> idsByObject = new IdentityHashMap<>();
    private final Map<Description, String> idsByValue = new HashMap<>();
    private boolean isRunning;
    private String failure;

    private JudgeJUnit4(JudgeRecords records) {
        this.records = records;
    }

    public static void main(String[] arguments) throws IOException, ClassNotFoundException {
        JudgeRecords records = new JudgeRecords();
        JUnitCore core = new JUnitCore();
        JudgeJUnit4 listener = new JudgeJUnit4(records);
        core.addListener(listener);
        records.send("ready");
        Class<?>[] classes = new Class<?>[records.classes.size()];
        for (int index = 0; index < classes.length; index++) {
            classes[index] = Class.forName(records.classes.get(index), false, JudgeJUnit4.class.getClassLoader());
        }
        records.send("loaded");
        if (records.rounds.isEmpty()) {
            Runner runner = listener.numbered(classes, Collections.emptySet());
            listener.run(core, runner, id -> !records.leftOut.contains(id));
        }
        for (List<String> round : records.rounds) {
            Set<String> wanted = new HashSet<>(round);
            listener.run(core, listener.numbered(classes, wanted), wanted::contains);
        }
        records.finish();
    }

    /** A parameter's text may come from the student's own toString, so its id has a number in that place. */
    private Runner numbered(Class<?>[] classes, Set<String> wanted) {
        Runner runner = Request.classes(classes).getRunner();
        number(runner.getDescription(), new HashMap<>(), wanted);
        return runner;
    }

    private void number(Description test, Map<String, Integer> counts, Set<String> wanted) {
        test.getChildren().forEach(child -> number(child, counts, wanted));
        String name = nameOf(test);
        if (!test.isTest() || !name.contains("[")) {
            return;
        }
        String method = name.substring(0, name.indexOf('['));
        String numbered = method + "[#" + counts.merge(method, 1, Integer::sum) + "]";
        // An exported list of tests may have the name as the id.
        String id = wanted.contains(name) && !wanted.contains(numbered) ? name : numbered;
        idsByObject.put(test, id);
        idsByValue.put(test, id);
    }

    private void run(JUnitCore core, Runner runner, Predicate<String> isWanted) {
        try {
            only(isWanted).apply(runner);
        } catch (NoTestsRemainException none) {
            return;
        }
        core.run(runner);
    }

    private Filter only(Predicate<String> isWanted) {
        return new Filter() {
            @Override
            public boolean shouldRun(Description test) {
                boolean isBroken = "initializationError".equals(test.getMethodName());
                boolean isOneOfThem = test.isTest() && isWanted.test(idOf(test));
                return isBroken || isOneOfThem || test.getChildren().stream().anyMatch(this::shouldRun);
            }

            @Override
            public String describe() {
                return "the tests that are left";
            }
        };
    }

    private String idOf(Description test) {
        return idsByObject.getOrDefault(test, idsByValue.getOrDefault(test, nameOf(test)));
    }

    private static String nameOf(Description test) {
        String method = test.getMethodName() == null ? "" : test.getMethodName().replaceAll("[\r\n]", " ");
        return JudgeRecords.simpleName(test.getClassName()).replace('$', '/') + "/" + method;
    }

    @Override
    public void testStarted(Description test) {
        isRunning = !"initializationError".equals(test.getMethodName());
        failure = null;
        if (isRunning) {
            records.start(idOf(test), nameOf(test), nameOf(test).split("/")[0] + ".java", null);
        }
    }

    @Override
    public void testFinished(Description test) {
        if (isRunning) {
            records.end(failure);
        }
        isRunning = false;
    }

    @Override
    public void testIgnored(Description test) {
        testStarted(test);
        failure = JudgeRecords.skipped("it is ignored");
        testFinished(test);
    }

    @Override
    public void testFailure(Failure failed) {
        fail(failed, records.failureOf(failed.getException()));
    }

    @Override
    public void testAssumptionFailure(Failure failed) {
        fail(failed, JudgeRecords.skipped(failed.getMessage()));
    }

    private void fail(Failure failed, String reason) {
        if (!isRunning) {
            records.blocked(idOf(failed.getDescription()).replace("initializationError", ""), reason);
        } else if (failure == null) {
            failure = reason;
        }
    }
}
