letter = input("Letter: ")
words = [word for word in open("words.txt").read().split() if word[0] == letter]
print(max(words, key=len))
