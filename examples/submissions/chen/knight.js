const [n, k, row, col] = require("fs").readFileSync(0, "utf8").trim().split(/\s+/).map(Number);
const jumps = [[1, 2], [2, 1], [-1, 2], [-2, 1], [1, -2], [2, -1], [-1, -2], [-2, -1]];
let stays = Array.from({ length: n }, () => Array(n).fill(1));
for (let move = 0; move < k; move++) {
  stays = stays.map((cells, r) =>
    cells.map((_, c) => jumps.reduce((sum, [dr, dc]) => sum + (stays[r + dr]?.[c + dc] ?? 0) / 8, 0)));
}
console.log(stays[row][col]);
