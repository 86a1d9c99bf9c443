fn main() {
    let text = std::io::read_to_string(std::io::stdin()).unwrap();
    let numbers: Vec<i32> = text.split_whitespace().map(|word| word.parse().unwrap()).collect();
    let [n, m, x, y] = numbers[..] else { panic!("four numbers, please") };
    let mut paths = vec![0u64; m as usize + 2];
    paths[1] = 1;
    for row in 0..=n {
        for column in 0..=m {
            let controlled = matches!((row - x).pow(2) + (column - y).pow(2), 0 | 5);
            let at = column as usize + 1;
            paths[at] = if controlled { 0 } else { paths[at] + paths[at - 1] };
        }
    }
    println!("{}", paths[m as usize + 1]);
}
