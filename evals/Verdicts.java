import java.io.File;
import java.util.Scanner;
import java.util.Timer;
import java.util.TimerTask;
import org.semanticweb.HermiT.Reasoner;
import org.semanticweb.owlapi.apibinding.OWLManager;
import org.semanticweb.owlapi.model.OWLClass;

/** For each path on standard input, prints HermiT's verdict and then the unsatisfiable classes, on one line. */
public class Verdicts {
    public static void main(String[] arguments) {
        for (Scanner paths = new Scanner(System.in); paths.hasNextLine(); ) {
            Timer timer = new Timer(true);
            System.out.println(verdict(new File(paths.nextLine()), timer));
            timer.cancel();
        }
    }

    static String verdict(File file, Timer timer) {
        try {
            var ontology = OWLManager.createOWLOntologyManager().loadOntologyFromOntologyDocument(file);
            Reasoner reasoner = new Reasoner(ontology);
            timer.schedule(new TimerTask() { public void run() { reasoner.interrupt(); } }, 3000, 100);
            if (!reasoner.isConsistent()) return "inconsistent";
            String said = "consistent";
            for (OWLClass cls : ontology.getClassesInSignature()) {
                if (!cls.isOWLNothing() && !reasoner.isSatisfiable(cls)) said += " " + cls;
            }
            return said;
        } catch (Throwable refusal) {
            return "unknown";
        }
    }
}
