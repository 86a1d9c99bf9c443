import java.util.Scanner;

// Wrong: it counts paths even when the horse controls the start.
public class Pawn {
    public static void main(String[] args) {
        Scanner in = new Scanner(System.in);
        int n = in.nextInt(), m = in.nextInt(), x = in.nextInt(), y = in.nextInt();
        long[][] paths = new long[n + 2][m + 2];
        for (int row = 0; row <= n; row++) {
            for (int col = 0; col <= m; col++) {
                int distance = (row - x) * (row - x) + (col - y) * (col - y);
                if (row == 0 && col == 0) {
                    paths[1][1] = 1;
                } else if (distance != 0 && distance != 5) {
                    paths[row + 1][col + 1] = paths[row][col + 1] + paths[row + 1][col];
                }
            }
        }
        System.out.println(paths[n + 1][m + 1]);
    }
}
