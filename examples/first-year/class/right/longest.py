letter = input("Letter: ")
best = ""
# No max() and no sorted here.
for word in open("words.txt").read().split():
    if word.startswith(letter) and len(word) > len(best):
        best = word
print(best)
