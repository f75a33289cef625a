import java.io.File;
import javax.xml.parsers.DocumentBuilder;
import javax.xml.parsers.DocumentBuilderFactory;
import org.w3c.dom.Element;
import org.w3c.dom.NodeList;

/** Prints a line for each test in Surefire's XML reports: its outcome, name and reason, with tabs between them. */
final class ListResults {
    private ListResults() {}

    static void main(String[] reports) throws Exception {
        DocumentBuilder parser = DocumentBuilderFactory.newInstance().newDocumentBuilder();
        for (String report : reports) {
            NodeList tests = parser.parse(new File(report)).getElementsByTagName("testcase");
            for (int i = 0; i < tests.getLength(); i++) {
                print((Element) tests.item(i));
            }
        }
    }

    private static void print(Element test) {
        String name = test.getAttribute("classname").replaceAll(".*\\.", "") + "." + test.getAttribute("name");
        String outcome = "passed";
        String reason = "";
        for (String tag : new String[] {"skipped", "failure", "error"}) {
            if (test.getElementsByTagName(tag).item(0) instanceof Element detail) {
                outcome = tag.equals("skipped") ? "skipped" : "failed";
                reason = reason(detail);
            }
        }
        System.out.println(outcome + "\t" + name.replaceAll("\\s", " ") + "\t" + reason);
    }

    private static String reason(Element detail) {
        String text = detail.hasAttribute("message") ? detail.getAttribute("message") : detail.getTextContent();
        return text.strip()
                .lines()
                .findFirst()
                .orElse("")
                .replaceFirst(".*Assumption failed: ", "")
                .replace('\t', ' ');
    }
}
