double chance_of_staying(int n, int k, int row, int col);
