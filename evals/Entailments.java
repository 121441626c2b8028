import java.io.File;
import org.semanticweb.HermiT.Configuration;
import org.semanticweb.HermiT.Reasoner;
import org.semanticweb.owlapi.apibinding.OWLManager;
import org.semanticweb.owlapi.model.OWLClass;

/** Prints what HermiT infers from a file: "empty C", "below C D" and "instance C x", one a line. */
public class Entailments {
    public static void main(String[] arguments) throws Exception {
        var ontology = OWLManager.createOWLOntologyManager().loadOntologyFromOntologyDocument(new File(arguments[0]));
        var configuration = new Configuration();
        configuration.ignoreUnsupportedDatatypes = true;
        Reasoner reasoner = new Reasoner(configuration, ontology);
        for (OWLClass cls : ontology.getClassesInSignature()) {
            if (!reasoner.isSatisfiable(cls)) System.out.println("empty " + cls);
            for (var lower : reasoner.getSubClasses(cls, false).getFlattened())
                System.out.println("below " + cls + " " + lower);
            for (var member : reasoner.getInstances(cls, false).getFlattened())
                System.out.println("instance " + cls + " " + member);
        }
    }
}
