import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import javax.tools.ToolProvider;

/**
 * Compiles many programs in one process, each by itself. A line of the plan is a program's folder
 * and then javac's arguments, with tabs between them. FOLDER.done marks each one that has compiled.
 */
public final class BatchCompiler {
    public static void main(String[] arguments) throws IOException {
        Files.readAllLines(Path.of(arguments[0])).parallelStream().forEach(BatchCompiler::compile);
    }

    private static void compile(String line) {
        String[] words = line.split("\t");
        OutputStream nowhere = OutputStream.nullOutputStream();
        String[] arguments = Arrays.copyOfRange(words, 1, words.length);
        try {
            if (ToolProvider.getSystemJavaCompiler().run(null, nowhere, nowhere, arguments) == 0) {
                Files.createFile(Path.of(words[0] + ".done"));
            }
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }
}
