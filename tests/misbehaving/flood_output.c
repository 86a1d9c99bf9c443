// OLE limits alone
int main(void) {
    memset(mebibyte, ' ', sizeof mebibyte);
    for (int block = 0; block < 8; block++) fwrite(mebibyte, 1, sizeof mebibyte, stdout);
    return report(0);
}
