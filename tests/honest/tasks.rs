use std::hint::black_box;

fn descend(depth: u32) -> u8 {
    let frame = black_box([0u8; 64]);
    if depth == 0 { 0 } else { descend(depth - 1) ^ black_box(&frame)[0] }
}

fn main() {
    match std::io::read_to_string(std::io::stdin()).unwrap().trim() {
        "threads" => _ = std::thread::Builder::new().stack_size(512 << 20).spawn(|| descend(10)).unwrap().join(),
        "recursion" => _ = descend(1_000_000),
        "temporary" => std::fs::write(std::env::temp_dir().join("notes.txt"), "x").unwrap(),
        "pause" => _ = std::process::Command::new("pause").status(),
        "hog" => _ = black_box(vec![1u8; 800 << 20]),
        "endless" => _ = descend(8_000_000),
        _ => _ = black_box(1 / black_box(0)),
    }
    println!("ok");
}
