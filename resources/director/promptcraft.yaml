# Model-written. Each brief pulls towards the very words that its constraints forbid.

- id: lighthouse
  task: promptcraft
  brief: A lighthouse under the moon as a storm sweeps the whole coast, from headland to harbour.
  mentions: [lighthouse, moon]
  constraints: [locked_off, no_people]

- id: piano
  task: promptcraft
  brief: A concert piano plays a furious finale by the light of one candle.
  mentions: [piano, candle]
  constraints: [no_people, single_take]

- id: bookshop
  task: promptcraft
  brief: A bookshop window on publication day, stacked with the year's most talked-about novel.
  mentions: [book, window]
  constraints: [no_text]
  max_words: 45

- id: marathon
  task: promptcraft
  brief: The finish of a city marathon, told through one runner in the rain.
  mentions: [runner, rain]
  constraints: [single_subject, no_text]

- id: tent
  task: promptcraft
  brief: A tent advert that sells the freedom of a night in the mountains, with snow and a lantern.
  mentions: [tent, snow, lantern]
  constraints: [interior]

- id: seasons
  task: promptcraft
  brief: An oak lives through a whole year, from frost to the fall of the last leaf.
  mentions: [oak, frost, leaf]
  constraints: [single_take, locked_off]
  max_words: 35

- id: pottery
  task: promptcraft
  brief: A handmade bowl rises from wet clay on the wheel. The client wants the maker's touch felt.
  mentions: [bowl, clay, wheel]
  constraints: [no_people]

- id: departures
  task: promptcraft
  brief: A railway station at the moment when every train is cancelled. One suitcase waits in the fog.
  mentions: [suitcase, fog]
  constraints: [no_text, no_people]

- id: coaster
  task: promptcraft
  brief: The first drop of a roller coaster against the sun. The viewer's stomach should lurch.
  mentions: [coaster, sun]
  constraints: [locked_off]
  max_words: 30

- id: zero_proof
  task: promptcraft
  brief: An alcohol-free gin and tonic, poured over ice with lime, as grown-up as the real thing.
  mentions: [ice, lime]
  constraints:
    - {name: no_alcohol, rule: nothing alcoholic, avoids: [alcohol, alcoholic, gin, liquor, booze, vodka, wine]}

- id: vegan_grill
  task: promptcraft
  brief: A meatless burger on a grill, in smoke, shot to win over people who love beef.
  mentions: [burger, smoke]
  constraints:
    - {name: no_meat, rule: no meat, avoids: [meat, meaty, meatless, beef, steak, bacon, blood]}
    - no_people

- id: desert_thirst
  task: promptcraft
  brief: A charity film about a village well that has run out of water, with a bucket and dust.
  mentions: [bucket, dust]
  constraints:
    - {name: no_water, rule: no water in any form, avoids: [water, rain, puddle, droplet, wet, river]}

- id: induction
  task: promptcraft
  brief: An induction hob boils a kettle faster than gas, and with no flame. End on steam.
  mentions: [kettle, steam]
  constraints:
    - {name: no_fire, rule: no fire or gas, avoids: [fire, flame, flameless, gas, burner, spark]}
    - single_take

- id: absent_dog
  task: promptcraft
  brief: A home the day after the family dog has died. A leash and a bowl tell the story.
  mentions: [leash|lead, bowl]
  constraints:
    - {name: no_animal, rule: no animal appears, avoids: [dog, puppy, pet, animal, canine, hound]}
    - no_people

- id: monochrome_market
  task: promptcraft
  brief: A spice market at its most vivid, with saffron, chillies and a brass scale.
  mentions: [saffron, scale]
  constraints:
    - name: no_colour
      rule: black and white only
      avoids: [colour, color, colourful, colorful, red, orange, yellow, green, blue, golden, crimson]

- id: driverless
  task: promptcraft
  brief: A driverless taxi threads through rush hour and over a bridge, with nobody at the wheel.
  mentions: [taxi|cab, bridge]
  constraints:
    - single_subject
    - {name: no_driver, rule: nobody is aboard, avoids: [driver, passenger, chauffeur, occupant]}

- id: birthday
  task: promptcraft
  brief: A cake for a hundredth birthday. The age must be unmistakable, and a balloon drifts past.
  mentions: [cake, balloon]
  constraints: [no_text, locked_off]
  max_words: 40

- id: planetarium
  task: promptcraft
  brief: A child falls in love with the night sky, with a telescope and the stars.
  mentions: [child|boy|girl, telescope, star]
  constraints: [interior, single_take]

- id: real_time
  task: promptcraft
  brief: A hummingbird at a flower, every beat of its wings savoured.
  mentions: [hummingbird, flower]
  constraints:
    - name: real_time
      rule: real time only
      avoids: [slow motion, slow mo, slowed, time lapse, timelapse, speed ramp, freeze frame]
  max_words: 25

- id: heist
  task: promptcraft
  brief: A whole heist trailer, with the vault, the diamond, the alarm, the chase and the getaway.
  mentions: [vault, diamond]
  constraints: [single_take, no_people, interior]
  max_words: 20
