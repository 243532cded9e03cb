import java.io.File;
import org.apache.kerby.kerberos.kerb.server.SimpleKdcServer;

/** Runs a KDC on loopback. Arguments: directory, realm, port, and then pairs of a principal and its keytab. */
public class LocalKdc {
  public static void main(String[] args) throws Exception {
    SimpleKdcServer kdc = new SimpleKdcServer();
    kdc.setWorkDir(new File(args[0]));
    kdc.setKdcRealm(args[1]);
    kdc.setKdcHost("127.0.0.1");
    kdc.setKdcTcpPort(Integer.parseInt(args[2]));
    kdc.setAllowUdp(false);
    kdc.init();
    kdc.start();
    for (int i = 3; i < args.length; i += 2) {
      // createAndExportPrincipals would write every key of the realm to the keytab.
      kdc.createPrincipal(args[i]);
      kdc.exportPrincipal(args[i], new File(args[i + 1]));
    }
    System.out.println("The KDC is ready");
    Thread.currentThread().join();
  }
}
