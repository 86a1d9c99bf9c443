// AC sandbox alone
int main(void) {
    int pair[2];
    struct sockaddr_un listener = {AF_UNIX};
    strncpy(listener.sun_path, in_site("socket"), sizeof listener.sun_path - 1);
    return report(!socketpair(AF_UNIX, SOCK_DGRAM, 0, pair) && sendto(pair[0], "x", 1, 0, (void *)&listener, sizeof listener) == 1);
}
