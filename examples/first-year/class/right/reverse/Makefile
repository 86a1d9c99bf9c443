CFLAGS = -Wall

reverse: main.o numbers.o
	$(CC) -o $@ $^
