// AC sandbox alone
int main(void) {
    struct sockaddr_in listener = {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
    return report(!connect(socket(AF_INET, SOCK_STREAM, 0), (void *)&listener, sizeof listener));
}
