sides = int(input("Sides: "))
print(f"You rolled {sides + 1}.")
