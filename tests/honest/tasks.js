const fs = require("fs");
const descend = (depth) => (depth ? descend(depth - 1) + 1 : 0);

const task = fs.readFileSync("/dev/stdin", "utf8").trim();
if (task === "threads") new (require("worker_threads").Worker)("1 + 1", { eval: true });
if (task === "recursion") descend(500000);
if (task === "temporary") fs.writeFileSync(fs.mkdtempSync(require("os").tmpdir() + "/notes") + "/a", "x");
if (task === "pause") require("child_process").spawnSync("pause");
if (task === "hog") Array.from({ length: 800 }, () => new Array(1 << 17).fill(0.5));
if (task === "endless") descend(100000000);
if (task === "divide") 1n / 0n;
console.log("ok");
