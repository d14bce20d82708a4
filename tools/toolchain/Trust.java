import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;

/** Turns a PEM bundle into a Java trust store. Usage: java Trust.java PEM JKS */
final class Trust {
  public static void main(String[] args) throws Exception {
    KeyStore store = KeyStore.getInstance("JKS");
    store.load(null, null);
    try (var bundle = new FileInputStream(args[0]);
        var out = new FileOutputStream(args[1])) {
      for (var certificate : CertificateFactory.getInstance("X.509").generateCertificates(bundle)) {
        store.setCertificateEntry("ca" + store.size(), certificate);
      }
      store.store(out, "changeit".toCharArray());
    }
  }
}
