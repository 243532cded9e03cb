import javassist.ClassPool;
import javassist.CtClass;
import javassist.CtConstructor;
import org.apache.hadoop.hbase.TableName;

/** Makes HBaseTestingUtility start an ExternalCluster. No test class and no client class changes. */
final class ClassPatches {
  private static final String PACKAGE_PREFIX = "org.apache.hadoop.hbase.";

  private ClassPatches() {}

  /** Must run before the JVM loads the patched classes. */
  static void applyPatches() throws Exception {
    ClassPool pool = ClassPool.getDefault();
    CtClass cluster = pool.get(PACKAGE_PREFIX + "MiniHBaseCluster");
    for (CtConstructor constructor : cluster.getDeclaredConstructors()) {
      constructor.setBody("super($1);");
    }

    CtClass utility = pool.get(PACKAGE_PREFIX + "HBaseTestingUtility");
    CtClass[] startOption = {pool.get(PACKAGE_PREFIX + "StartMiniClusterOption")};
    utility.getDeclaredMethod("startMiniCluster", startOption).setBody(
        "{ ExternalCluster.requestServer(conf); return startMiniHBaseCluster($1); }");
    // After shutdownMiniHBaseCluster, a test expects this method to restore the same data.
    utility.getDeclaredMethod("startMiniHBaseCluster", startOption).setBody(
        "{ hbaseCluster = new ExternalCluster($0); return getMiniHBaseCluster(); }");
    utility.getDeclaredMethod("waitUntilNoRegionsInTransition", new CtClass[] {CtClass.longType}).setBody("{}");
    utility.getDeclaredMethod("ensureSomeRegionServersAvailable").setBody("return false;");
    utility.getDeclaredMethod("explainTableAvailability").setBody("return \"table \" + $1 + \" is not available\";");

    // toClass defines a class in the package and the class loader of its argument.
    cluster.toClass(TableName.class);
    utility.toClass(TableName.class);
  }
}
