package judge.harness;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.platform.engine.DiscoverySelector;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.TestSource;
import org.junit.platform.engine.UniqueId;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.Launcher;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** Runs test classes on the JUnit Platform. */
public final class JudgeJUnit5 implements TestExecutionListener {
    /** Stands in an id for the tests' package, which is the student's to choose. */
    private static final String PACKAGE = "{package}";

    private final JudgeRecords records;
    private final String packagePrefix;
    private TestPlan plan;

    private JudgeJUnit5(JudgeRecords records) {
        this.records = records;
        String first = records.classes.get(0);
        packagePrefix = first.substring(0, first.lastIndexOf('.') + 1);
    }

    public static void main(String[] arguments) throws IOException {
        JudgeRecords records = new JudgeRecords();
        JudgeJUnit5 listener = new JudgeJUnit5(records);
        Launcher launcher = LauncherFactory.create();
        records.send("ready");
        for (List<DiscoverySelector> round : listener.rounds()) {
            launcher.execute(LauncherDiscoveryRequestBuilder.request().selectors(round).build(), listener);
        }
        records.finish();
    }

    private List<List<DiscoverySelector>> rounds() {
        List<List<DiscoverySelector>> rounds = new ArrayList<>();
        for (List<String> ids : records.rounds) {
            List<DiscoverySelector> selectors = new ArrayList<>();
            ids.forEach(id -> selectors.add(DiscoverySelectors.selectUniqueId(id.replace(PACKAGE, packagePrefix))));
            rounds.add(selectors);
        }
        if (rounds.isEmpty()) {
            rounds.add(new ArrayList<>());
            records.classes.forEach(name -> rounds.get(0).add(DiscoverySelectors.selectClass(name)));
        }
        return rounds;
    }

    /** The package stands before each test class, and before each tested type among the parameters. */
    private String idOf(TestIdentifier test) {
        if (!packagePrefix.isEmpty()) {
            return test.getUniqueId().replace(packagePrefix, PACKAGE);
        }
        String id = test.getUniqueId();
        for (String name : records.classes) {
            id = id.replace(":" + name + "]", ":" + PACKAGE + name + "]").replace("(" + name + ")", "(" + PACKAGE + name + ")");
        }
        return id;
    }

    private void start(TestIdentifier test) {
        TestIdentifier method = test;
        while (!(method.getSource().orElse(null) instanceof MethodSource) && plan.getParent(method).isPresent()) {
            method = plan.getParent(method).get();
        }
        TestSource source = method.getSource().orElse(null);
        String owner = "";
        String name = test.getDisplayName();
        if (source instanceof MethodSource) {
            owner = JudgeRecords.simpleName(((MethodSource) source).getClassName()).replace('$', '/');
            name = ((MethodSource) source).getMethodName();
        }
        String title = test.getDisplayName().startsWith(name) ? null : test.getDisplayName();
        for (UniqueId.Segment segment : UniqueId.parse(test.getUniqueId()).getSegments()) {
            if (segment.getValue().startsWith("#")) {
                name += "[" + segment.getValue().substring(1) + "]";
                title = title == null ? null : title.replaceFirst("^\\[\\d+\\] ", "");
            }
        }
        records.start(idOf(test), owner + "/" + name, owner.split("/")[0] + ".java", title);
    }

    @Override
    public void testPlanExecutionStarted(TestPlan started) {
        plan = started;
        records.send("loaded");
    }

    @Override
    public void executionStarted(TestIdentifier test) {
        if (test.isTest()) {
            start(test);
        }
    }

    @Override
    public void executionSkipped(TestIdentifier test, String reason) {
        if (test.isTest()) {
            start(test);
        }
        report(test, JudgeRecords.skipped(reason));
    }

    @Override
    public void executionFinished(TestIdentifier test, TestExecutionResult result) {
        Throwable error = result.getThrowable().orElse(new AssertionError());
        switch (result.getStatus()) {
            case SUCCESSFUL: report(test, null); break;
            case ABORTED: report(test, JudgeRecords.skipped(error.getMessage())); break;
            default: report(test, records.failureOf(error));
        }
    }

    private void report(TestIdentifier test, String failure) {
        if (test.isTest()) {
            records.end(failure);
        } else if (failure != null) {
            records.blocked(idOf(test), failure);
        }
    }
}
