# A rubric for the support desk of an imaginary shop. A model wrote it, and its answers.csv, as an example.

- id: refund
  task: support
  prompt: How long do I have to return a kettle?
  checks:
    - {name: period, contains: 30 days}
    - {name: receipt, criterion: The customer needs a receipt.}

- id: insurance
  task: support
  prompt: Is my parcel insured?
  checks:
    - {name: cover, contains: insured}
    - {name: limit, criterion: The cover is up to 200 pounds.}

- id: delivery
  task: support
  prompt: When will a standard order arrive?
  checks:
    - {name: days, pattern: 3 (working|business) days}
    - {name: tracking, criterion: A tracking link is sent by email.}

- id: postage
  task: support
  prompt: What does express postage cost, in pounds?
  checks:
    - {name: price, number: 6}
    - {name: cutoff, criterion: Express orders must be placed before noon.}

- id: warranty
  task: support
  prompt: How long is the warranty on a toaster?
  checks:
    - {name: length, contains: 2 years}
    - {name: repair, criterion: Repairs under warranty are free.}

- id: password
  task: support
  prompt: I forgot my password. What now?
  checks:
    - {name: link, contains: reset link}
    - {name: expiry, criterion: The link expires after 15 minutes.}

- id: cancel
  task: support
  prompt: Can I cancel an order that has not shipped?
  checks:
    - {name: where, contains: order page}
    - {name: fee, criterion: Cancelling is free.}

- id: hours
  task: support
  prompt: When does the phone line open?
  checks:
    - {name: opening, pattern: '(?i)\b8 ?am'}
    - {name: sunday, criterion: The phone line is closed on Sundays.}

- id: damaged
  task: support
  prompt: My blender arrived cracked. What should I do?
  checks:
    - {name: proof, contains: photo}
    - {name: replacement, criterion: The shop will send a replacement.}

- id: gift_card
  task: support
  prompt: How long does a gift card last?
  checks:
    - {name: life, contains: 18 months}
    - {name: online, criterion: Gift cards can be spent online.}

- id: address
  task: support
  prompt: Can I change my delivery address?
  checks:
    - {name: deadline, contains: before dispatch}
    - {name: account, criterion: The address is changed in the account settings.}

- id: free_delivery
  task: support
  prompt: From what order value, in pounds, is delivery free?
  checks:
    - {name: threshold, number: 50}
    - {name: furniture, criterion: Furniture always has a delivery charge.}

- id: payment
  task: support
  prompt: 'Which is not accepted: A) credit card, B) cheque, C) bank transfer?'
  checks:
    - {name: option, choice: B}
    - {name: cheque, criterion: Says that the shop does not take cheques.}

- id: abroad
  task: support
  prompt: Do you ship to Ireland?
  checks:
    - {name: carrier, contains: courier}
    - {name: customs, criterion: The buyer pays any customs duty.}

- id: price_match
  task: support
  prompt: Will you match a lower price from another shop?
  checks:
    - {name: promise, forbids: guarantee}
    - {name: stock, criterion: The other shop must have the product in stock.}

- id: points
  task: support
  prompt: How many loyalty points do I earn for each pound?
  checks:
    - {name: rate, number: 4}
    - {name: lapse, criterion: Points expire after a year.}

- id: recycling
  task: support
  prompt: Will you take my old fridge away?
  checks:
    - {name: service, contains: recycle}
    - {name: unplug, criterion: The old fridge must be unplugged first.}

- id: invoice
  task: support
  prompt: Where do I find my invoice?
  checks:
    - {name: file, contains: download}
    - {name: vat, criterion: The invoice shows the tax paid.}

- id: data
  task: support
  prompt: How do I have my data deleted?
  checks:
    - {name: team, contains: privacy team}
    - {name: time, criterion: Deletion takes 14 days.}

- id: collection
  task: support
  prompt: How long do you hold a click-and-collect order?
  checks:
    - {name: hold, contains: 7 days}
    - {name: identity, criterion: The customer must show identification.}
