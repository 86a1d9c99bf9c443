import java.nio.file.Files;
import java.util.Scanner;
import java.util.stream.IntStream;

public class Tasks {
    static int descend(int depth) {
        return depth == 0 ? 0 : descend(depth - 1) + 1;
    }

    public static void main(String[] args) throws Exception {
        switch (new Scanner(System.in).next()) {
            case "threads" -> IntStream.range(0, 1000).parallel().sum();
            case "recursion" -> descend(500_000);
            case "temporary" -> Files.writeString(Files.createTempFile("notes", ".txt"), "x");
            case "hog" -> System.out.println(new byte[800][1 << 20].length);
            case "endless" -> descend(100_000_000);
            case "divide" -> descend(1 / args.length);
            default -> System.in.read();
        }
        System.out.println("ok");
    }
}
