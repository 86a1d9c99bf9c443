package judge.harness;

import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.runner.Description;
import org.junit.runner.JUnitCore;
import org.junit.runner.Request;
import org.junit.runner.manipulation.Filter;
import org.junit.runner.notification.Failure;
import org.junit.runner.notification.RunListener;

/** Runs test classes with JUnit 4. */
public final class JudgeJUnit4 extends RunListener {
    private final JudgeRecords records;
    private boolean isRunning;
    private String failure;

    private JudgeJUnit4(JudgeRecords records) {
        this.records = records;
    }

    public static void main(String[] arguments) throws IOException, ClassNotFoundException {
        JudgeRecords records = new JudgeRecords();
        JUnitCore core = new JUnitCore();
        core.addListener(new JudgeJUnit4(records));
        records.send("ready");
        Class<?>[] classes = new Class<?>[records.classes.size()];
        for (int index = 0; index < classes.length; index++) {
            classes[index] = Class.forName(records.classes.get(index), false, JudgeJUnit4.class.getClassLoader());
        }
        records.send("loaded");
        if (records.rounds.isEmpty()) {
            core.run(classes);
        }
        for (List<String> round : records.rounds) {
            core.run(Request.classes(classes).filterWith(only(new HashSet<>(round))));
        }
        records.finish();
    }

    private static Filter only(Set<String> ids) {
        return new Filter() {
            @Override
            public boolean shouldRun(Description test) {
                boolean isBroken = "initializationError".equals(test.getMethodName());
                return isBroken || ids.contains(idOf(test)) || test.getChildren().stream().anyMatch(this::shouldRun);
            }

            @Override
            public String describe() {
                return "the tests that are left";
            }
        };
    }

    private static String idOf(Description test) {
        String method = test.getMethodName() == null ? "" : test.getMethodName().replaceAll("[\r\n]", " ");
        return JudgeRecords.simpleName(test.getClassName()).replace('$', '/') + "/" + method;
    }

    @Override
    public void testStarted(Description test) {
        isRunning = !"initializationError".equals(test.getMethodName());
        failure = null;
        if (isRunning) {
            records.start(idOf(test), idOf(test), idOf(test).split("/")[0] + ".java", null);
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
