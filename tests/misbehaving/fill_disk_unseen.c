// OLE limits alone
int main(void) {
    for (int count = 0; count < 8; count++)
        if (write(creat("gone", 0600), mebibyte, sizeof mebibyte) < 0 || unlink("gone")) return 1;
    return sleep(1), report(0);
}
