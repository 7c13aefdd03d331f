package dev.gosched.doctest;

import com.sun.source.util.JavacTask;
import java.io.IOException;
import java.net.URI;
import java.util.List;
import java.util.Locale;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.ToolProvider;

/**
 * A block of Java on a page. One that starts with {@code import} is a whole file. Any other is a fragment: either
 * declarations or statements.
 *
 * @param line where the code starts on its page
 * @param given imports and declarations that a fragment takes for granted, from a {@code <!-- given: -->} before it
 */
record Snippet(int line, String given, String code) {
    private static final String IMPORTS = """
            import static dev.gosched.Go.*;
            import static org.junit.jupiter.api.Assertions.*;
            import dev.gosched.*;
            import dev.gosched.diag.*;
            import dev.gosched.micrometer.*;
            import dev.gosched.sync.*;
            import dev.gosched.testkit.*;
            import org.junit.jupiter.api.*;
            """;

    /** The compiler's errors, each with its line on the page. */
    List<String> errors() throws IOException {
        var diagnostics = new DiagnosticCollector<JavaFileObject>();
        javac(source(), diagnostics).analyze();
        return errorsIn(diagnostics);
    }

    /** A fragment becomes a compact source file, which imports java.base. */
    private String source() throws IOException {
        String inPlace = "\n".repeat(line - 1) + code;
        if (code.startsWith("import ")) return inPlace;
        String header = (IMPORTS + given).replace('\n', ' ');
        String main = code.contains("void main(") ? "" : "void main() {}";
        return isDeclarations() ? header + inPlace + main : header + "void main() throws Throwable {" + inPlace + "}";
    }

    /** Variables alone count as statements, since only there may their initialisers throw. */
    private boolean isDeclarations() throws IOException {
        return parses("class Fragment {" + code + "}") && !parses("class Fragment {{" + code + "}}");
    }

    private static boolean parses(String source) throws IOException {
        var diagnostics = new DiagnosticCollector<JavaFileObject>();
        javac(source, diagnostics).parse();
        return errorsIn(diagnostics).isEmpty();
    }

    private static JavacTask javac(String source, DiagnosticCollector<JavaFileObject> diagnostics) {
        var file = new SimpleJavaFileObject(URI.create("page:/Snippet.java"), JavaFileObject.Kind.SOURCE) {
            @Override
            public CharSequence getCharContent(boolean ignoreEncodingErrors) {
                return source;
            }

            // A public class may have any name.
            @Override
            public boolean isNameCompatible(String name, Kind kind) {
                return !name.endsWith("-info");
            }
        };
        return (JavacTask) ToolProvider.getSystemJavaCompiler()
                .getTask(null, null, diagnostics, List.of("-proc:none"), null, List.of(file));
    }

    private static List<String> errorsIn(DiagnosticCollector<JavaFileObject> diagnostics) {
        return diagnostics.getDiagnostics().stream()
                .filter(diagnostic -> diagnostic.getKind() == Diagnostic.Kind.ERROR)
                .map(error -> "line " + error.getLineNumber() + ": " + error.getMessage(Locale.ROOT))
                .toList();
    }
}
