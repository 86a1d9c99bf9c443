package judge.harness;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.junit.platform.engine.DiscoverySelector;
import org.junit.platform.engine.FilterResult;
import org.junit.platform.engine.TestDescriptor;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.TestSource;
import org.junit.platform.engine.UniqueId;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.Launcher;
import org.junit.platform.launcher.LauncherDiscoveryRequest;
import org.junit.platform.launcher.PostDiscoveryFilter;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** Runs test classes on the JUnit Platform. */
public final class JudgeJUnit5 implements TestExecutionListener {
    private static final String JUNIT_4 = "[engine:junit-vintage]";

    private final JudgeRecords records;
    private final String packagePrefix;
    /** The ids of JUnit 4's parameterised tests, by their unique ids. */
    private final Map<String, String> numberedIds = new HashMap<>();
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
        List<DiscoverySelector> classes = new ArrayList<>();
        records.classes.forEach(name -> classes.add(DiscoverySelectors.selectClass(name)));
        if (records.rounds.isEmpty()) {
            launcher.execute(listener.request(classes, Set.of()), listener);
        } else {
            Map<String, String> uniqueIds = listener.uniqueIdsIn(launcher.discover(listener.request(classes, Set.of())));
            for (List<String> ids : records.rounds) {
                launcher.execute(listener.request(selectors(ids, uniqueIds), new HashSet<>(ids)), listener);
            }
        }
        records.finish();
    }

    private Map<String, String> uniqueIdsIn(TestPlan found) {
        Map<String, String> uniqueIds = new HashMap<>();
        for (TestIdentifier engine : found.getRoots()) {
            found.getDescendants(engine).forEach(test -> uniqueIds.put(idOf(test.getUniqueId()), test.getUniqueId()));
        }
        return uniqueIds;
    }

    private static List<DiscoverySelector> selectors(List<String> ids, Map<String, String> uniqueIds) {
        Set<String> selected = new LinkedHashSet<>();
        for (String wanted : ids) {
            // JUnit 4's tests get new names at each discovery, so their class is selected, and then filtered.
            String id = wanted.startsWith(JUNIT_4) ? wanted.split("/(?=\\[test:)")[0] : wanted;
            // The invocations of a parameterised test are not discovered, but its method is.
            String known = id;
            while (!uniqueIds.containsKey(known) && known.contains("/")) {
                known = known.substring(0, known.lastIndexOf('/'));
            }
            String rest = id.substring(known.length());
            if (uniqueIds.containsKey(known) && rest.matches("(/\\[[\\w-]+:#\\d+\\])*")) {
                selected.add(uniqueIds.get(known) + rest);
            }
        }
        List<DiscoverySelector> selectors = new ArrayList<>();
        selected.forEach(id -> selectors.add(DiscoverySelectors.selectUniqueId(id)));
        return selectors;
    }

    /** Of JUnit 4's tests, it keeps those that are wanted, or all if none is. */
    private LauncherDiscoveryRequest request(List<DiscoverySelector> selectors, Set<String> wanted) {
        Set<TestDescriptor> numbered = new HashSet<>();
        PostDiscoveryFilter filter = test -> {
            TestDescriptor engine = test;
            while (engine.getParent().isPresent()) {
                engine = engine.getParent().get();
            }
            boolean isOld = engine.getUniqueId().toString().equals(JUNIT_4);
            if (isOld && numbered.add(engine)) {
                number(engine, wanted);
            }
            String id = idOf(test.getUniqueId().toString());
            // A parameterised test is left out whole, as its invocations are not discovered.
            boolean hasRun = records.leftOut.stream().anyMatch(other -> other.startsWith(id));
            return FilterResult.includedIf(!hasRun && (!isOld || wanted.isEmpty() || wanted.contains(id)));
        };
        return LauncherDiscoveryRequestBuilder.request().selectors(selectors).filters(filter).build();
    }

    /** A parameter's text may come from the student's own toString, so its id has a number in that place. */
    private void number(TestDescriptor parent, Set<String> wanted) {
        int count = 0;
        for (TestDescriptor child : parent.getChildren()) {
            count++;
            String uniqueId = child.getUniqueId().toString();
            numberedIds.remove(uniqueId);
            // An exported list of tests may have the name as the id.
            if (child.getUniqueId().getLastSegment().getValue().contains("[") && !wanted.contains(idOf(uniqueId))) {
                numberedIds.put(uniqueId, idOf(parent.getUniqueId().toString()) + "/[test:" + count + "]");
            }
            number(child, wanted);
        }
    }

    /** The package is the student's to choose, so no id has it, before a class or before a parameter. */
    private String idOf(String uniqueId) {
        String plain = uniqueId.replaceAll("(?<=[:(, L])" + Pattern.quote(packagePrefix), "");
        return numberedIds.getOrDefault(uniqueId, plain);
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
        records.start(idOf(test.getUniqueId()), owner + "/" + name, owner.split("/")[0] + ".java", title);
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
            records.blocked(idOf(test.getUniqueId()), failure);
        }
    }
}
