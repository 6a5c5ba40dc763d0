# Model-written. Each beat holds something that usually carries lettering, and a promise that is easier
# to say than to show.

- id: alarm_clock
  task: shotlist
  budget_s: 15
  beat: A sunrise alarm clock goes off at six sharp, beside a heavy sleeper.
  promise: The sleeper wakes gently.

- id: power_bank
  task: shotlist
  budget_s: 20
  beat: A hiker's phone is down to one per cent on a ridge. She plugs in a power bank.
  promise: The phone charges quickly.

- id: parcel
  task: shotlist
  budget_s: 12
  beat: A box marked fragile, with a vase inside, tumbles through a depot and reaches the right address.
  promise: The vase arrives unbroken.

- id: headphones
  task: shotlist
  budget_s: 18
  beat: A commuter puts on headphones under the departure board while a delay is announced.
  promise: The headphones shut out the noise.

- id: fountain_pen
  task: shotlist
  budget_s: 10
  beat: A left-handed novelist signs a first edition, and her hand drags across the wet signature.
  promise: The ink does not smudge.

- id: thermostat
  task: shotlist
  budget_s: 25
  beat: A family comes home through a blizzard. The thermostat has already gone up to twenty-one degrees.
  promise: The house is warm when they arrive.

- id: bank_card
  task: shotlist
  budget_s: 8
  beat: A man with both arms full taps his bank card on the terminal, and the payment is approved.
  promise: Paying takes only a moment.

- id: language_app
  task: shotlist
  budget_s: 30
  beat: After a month of lessons on her phone, a traveller orders from a menu in a Lisbon cafe.
  promise: The waiter understands her.

- id: detergent
  task: shotlist
  budget_s: 15
  beat: A muddy football shirt, with the player's name and number on its back, goes through one cold wash.
  promise: The shirt comes out clean.

- id: tyres
  task: shotlist
  budget_s: 7
  beat: A car passes a speed limit sign in a downpour. A ball rolls into the road.
  promise: The car stops in time.

- id: reading_glasses
  task: shotlist
  budget_s: 20
  beat: A grandfather cannot make out the dose on a medicine bottle until he tries new glasses.
  promise: He can see clearly.

- id: flask
  task: shotlist
  budget_s: 45
  beat: A night nurse fills a flask at 7 p.m., clocks in, works twelve hours by the ward clock and opens it.
  promise: The tea is still hot.

- id: kitchen_scale
  task: shotlist
  budget_s: 14
  beat: A baker follows a handwritten recipe and weighs yeast to a tenth of a gram.
  promise: Every loaf comes out the same.

- id: suitcase
  task: shotlist
  budget_s: 22
  beat: At check-in, a large suitcase comes in well under the weight limit and is given its tag.
  promise: The suitcase is light.

- id: insurance
  task: shotlist
  budget_s: 60
  beat: A flooded florist files a claim, gets a letter of approval and turns her door sign back to open.
  promise: The shop reopens quickly.

- id: air_purifier
  task: shotlist
  budget_s: 16
  beat: The pollen count is the top story on television. A boy with hay fever switches on a purifier.
  promise: He breathes easily.

- id: keyboard
  task: shotlist
  budget_s: 11
  beat: A programmer types to a midnight deadline on a new keyboard, next to a sleeping baby.
  promise: The keyboard is quiet.

- id: bike_lock
  task: shotlist
  budget_s: 28
  beat: Under a police warning poster, a thief tries every combination on a bike lock, then bolt cutters.
  promise: The lock holds.

- id: auction
  task: shotlist
  budget_s: 13
  beat: Numbered paddles rise around a violin until the auctioneer calls the record price.
  promise: The price is heard, never printed.
  promise_is_heard: true

- id: lift
  task: shotlist
  budget_s: 35
  beat: A waiter rides a lift from the lobby to the ninetieth floor with a brimming glass on his tray.
  promise: The ride is smooth.
