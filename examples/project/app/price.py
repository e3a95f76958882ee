def price(amount):
    return "$%.2f" % amount
