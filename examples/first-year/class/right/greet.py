name = input("What is your name? ")
print(f"HELLO there, {name}!")
