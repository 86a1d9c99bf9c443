// OLE limits alone
int main(void) {
    for (char name[] = "a"; *name < 'i'; ++*name)
        if (write(creat(name, 0600), mebibyte, sizeof mebibyte) < 0) return 1;
    return report(0);
}
