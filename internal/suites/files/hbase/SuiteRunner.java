import java.util.HashSet;
import java.util.Set;
import org.apache.hadoop.hbase.util.EnvironmentEdgeManager;
import org.junit.platform.engine.FilterResult;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.PostDiscoveryFilter;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** Runs each test class that a line of standard input names, and reports to the Channel. */
public final class SuiteRunner implements TestExecutionListener {
  private static final String PACKAGE_PREFIX = "org.apache.hadoop.hbase.";
  private static final int MAX_MESSAGE_LENGTH = 1000;
  private static final Set<Class<?>> USED_CLASSES = new HashSet<>();

  private final String className;
  private String classFailure = "";

  private SuiteRunner(String className) {
    this.className = className;
  }

  public static void main(String[] args) throws Exception {
    ClassPatches.applyPatches();
    for (String name = Channel.readLine(); name != null; name = Channel.readLine()) {
      Class<?> testClass = Class.forName(PACKAGE_PREFIX + name, false, SuiteRunner.class.getClassLoader());
      if (reserveHierarchy(testClass)) {
        new SuiteRunner(name).runClass(testClass);
      } else {
        Channel.sendMessage("DEFER");
      }
    }
    Runtime.getRuntime().halt(0);
  }

  /** Returns false if testClass shares a superclass, and so static fields, with an earlier class. */
  private static boolean reserveHierarchy(Class<?> testClass) {
    Class<?> root = testClass;
    while (root.getSuperclass() != Object.class) {
      root = root.getSuperclass();
    }
    return USED_CLASSES.add(root);
  }

  private void runClass(Class<?> testClass) {
    PostDiscoveryFilter filter = test -> FilterResult.includedIf(
        !test.isTest() || Boolean.parseBoolean(Channel.sendRequest("SELECT", formatName(test.getDisplayName()))));
    LauncherFactory.create().execute(
        LauncherDiscoveryRequestBuilder.request().selectors(DiscoverySelectors.selectClass(testClass)).filters(filter).build(),
        this);
    // Tests replace the process-wide clock and do not restore it.
    EnvironmentEdgeManager.reset();
    Channel.sendMessage("END", classFailure);
  }

  /** Returns Class#method, followed by [index] for a parameterized test. */
  private String formatName(String displayName) {
    return className + "#" + displayName.replace("()", "").replaceFirst("(?s)\\[(\\d+):.*", "[$1]");
  }

  private static String formatFailure(Throwable failure) {
    Throwable cause = failure;
    while (cause.getCause() != null) {
      cause = cause.getCause();
    }
    String location = "";
    for (StackTraceElement frame : failure.getStackTrace()) {
      if (frame.getClassName().startsWith(PACKAGE_PREFIX) && frame.getClassName().matches(".*(Test[A-Z]|Base$).*")) {
        location = frame.getFileName() + ":" + frame.getLineNumber() + ": ";
        break;
      }
    }
    String text = (location + cause).replaceAll("\\s+", " ");
    return text.substring(0, Math.min(text.length(), MAX_MESSAGE_LENGTH));
  }

  @Override
  public void executionStarted(TestIdentifier test) {
    if (test.isTest()) {
      Channel.sendMessage("BEGIN", formatName(test.getDisplayName()));
    }
  }

  @Override
  public void executionSkipped(TestIdentifier test, String reason) {
    if (test.isTest()) {
      Channel.sendMessage("RESULT", "SKIP", formatName(test.getDisplayName()), "disabled by HBase");
    }
  }

  @Override
  public void executionFinished(TestIdentifier test, TestExecutionResult result) {
    result.getThrowable().ifPresent(Throwable::printStackTrace);
    String message = result.getThrowable().map(SuiteRunner::formatFailure).orElse("");
    if (test.isTest()) {
      String status = switch (result.getStatus()) {
        case SUCCESSFUL -> "PASS";
        case ABORTED -> "SKIP";
        case FAILED -> "FAIL";
      };
      Channel.sendMessage("RESULT", status, formatName(test.getDisplayName()), message);
    } else if (classFailure.isEmpty()) {
      classFailure = message;
    }
  }
}
