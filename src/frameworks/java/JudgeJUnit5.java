package judge.harness;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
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
        for (List<DiscoverySelector> round : listener.rounds(launcher)) {
            launcher.execute(LauncherDiscoveryRequestBuilder.request().selectors(round).build(), listener);
        }
        records.finish();
    }

    private List<List<DiscoverySelector>> rounds(Launcher launcher) {
        List<DiscoverySelector> classes = new ArrayList<>();
        records.classes.forEach(name -> classes.add(DiscoverySelectors.selectClass(name)));
        if (records.rounds.isEmpty()) {
            return List.of(classes);
        }
        TestPlan found = launcher.discover(LauncherDiscoveryRequestBuilder.request().selectors(classes).build());
        Map<String, String> uniqueIds = new HashMap<>();
        for (TestIdentifier engine : found.getRoots()) {
            found.getDescendants(engine).forEach(test -> uniqueIds.put(idOf(test), test.getUniqueId()));
        }
        List<List<DiscoverySelector>> rounds = new ArrayList<>();
        for (List<String> ids : records.rounds) {
            List<DiscoverySelector> selectors = new ArrayList<>();
            for (String id : ids) {
                // The invocations of a parameterised test are not discovered, but its method is.
                String known = id;
                while (!uniqueIds.containsKey(known) && known.contains("/")) {
                    known = known.substring(0, known.lastIndexOf('/'));
                }
                String rest = id.substring(known.length());
                if (uniqueIds.containsKey(known) && rest.matches("(/\\[[\\w-]+:#\\d+\\])*")) {
                    selectors.add(DiscoverySelectors.selectUniqueId(uniqueIds.get(known) + rest));
                }
            }
            rounds.add(selectors);
        }
        return rounds;
    }

    /** The package is the student's to choose, so no id has it, before a class or before a parameter. */
    private String idOf(TestIdentifier test) {
        return test.getUniqueId().replaceAll("(?<=[:(, L])" + Pattern.quote(packagePrefix), "");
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
