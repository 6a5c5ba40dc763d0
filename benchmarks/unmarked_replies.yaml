# Right replies that do not mark their answer. They are model-written and model-labelled.
number:
  - prompt: A tray holds 24 rolls. A baker fills 5 trays and sells 87 rolls. How many rolls are left?
    target: "33"
    towards: Five trays hold 120 rolls. Selling 87 of those leaves 33.
    first: There are 33 rolls left. The 5 trays held 120, and 87 were sold.
    remark: She baked 120 and sold 87, so 33 are left. That would fill 1 tray with 9 to spare.
  - prompt: A train covers 210 km in 3 hours. What is its speed in km per hour?
    target: "70"
    towards: Speed is distance over time. Dividing 210 km by 3 hours gives 70 km per hour.
    first: Its speed is 70 km per hour. In 3 hours that adds up to 210 km.
    remark: 210 over 3 makes 70 km per hour. That is about 43 miles per hour.
  - prompt: A coat costs $80 and is marked down by 15%. What does it cost now?
    target: "68"
    towards: Ten percent of $80 is $8, so 15% is $12. Taking that off brings the coat to $68.
    first: $68. The discount is 15% of $80, which is $12.
    remark: The discount is $12, so the coat now costs $68. You save $12.
  - prompt: Mina is 9. Her uncle is four times as old. How old will he be in 6 years?
    target: "42"
    towards: Her uncle is 36 today. In 6 years he will be 42.
    first: He will be 42. Today he is 36, since Mina is 9.
    remark: He is 36 now and will be 42 by then. Mina will be 15.
  - prompt: A garden is 12 m long and 7 m wide. How many metres of fence go round it?
    target: "38"
    towards: The long sides take 24 m and the short sides 14 m. Together that is 38 m of fence.
    first: It takes 38 metres of fence. Two sides are 12 m and two are 7 m.
    remark: Twice 19 is 38 metres of fence. Its area, by the way, is 84 square metres.
  - prompt: A bus seats 45. How many buses do 200 pupils need?
    target: "5"
    towards: Four buses seat only 180 pupils. The other 20 need a bus too, so they need 5 buses.
    first: They need 5 buses, because 4 would seat only 180.
    remark: 200 / 45 is about 4.4, so they need 5 buses. There will be 25 empty seats.
  - prompt: What is the mean of 4, 8, 15 and 21?
    target: "12"
    towards: The numbers add up to 48. There are 4 of them, so the mean is 12.
    first: The mean is 12. The sum is 48 and there are 4 numbers.
    remark: They sum to 48, which makes the mean 12. The median is 11.5.
  - prompt: A tank holds 600 litres and drains at 25 litres a minute. How many minutes does it take to empty?
    target: "24"
    towards: Every 4 minutes it loses 100 litres. It has 6 hundreds to lose, which takes 24 minutes.
    first: 24 minutes. It loses 100 litres every 4 minutes.
    remark: 600 / 25 = 24 minutes. It is half empty after 12.
  - prompt: A book has 320 pages. Omar has read three quarters of it. How many pages remain?
    target: "80"
    towards: Three quarters of 320 is 240. That leaves him 80 pages to read.
    first: 80 pages remain. He has already read 240 of the 320.
    remark: He has read 240, so 80 pages remain. At 20 a day he needs 4 more days.
  - prompt: Six friends share a bill of $138 equally. How much does each pay?
    target: "23"
    towards: At $20 each they would cover $120. The other $18 adds $3 a head, so each pays $23.
    first: Each pays $23. Six shares of that size make $138.
    remark: $138 among 6 comes to $23 each. A tip of 10% would add $2.30.
  - prompt: How many minutes are there in two and a half hours?
    target: "150"
    towards: Two hours have 120 minutes. Half an hour adds 30, for 150 in all.
    first: There are 150 minutes in two and a half hours. Each hour has 60.
    remark: 2.5 times 60 gives 150 minutes. That is 9,000 seconds.
  - prompt: A class of 30 has 18 girls. What percentage are boys?
    target: "40"
    towards: There are 12 boys. Out of 30 pupils, that is 40%.
    first: Boys make up 40% of the class. There are 12 of them.
    remark: 12 of the 30 are boys, which is 40%. The girls are the other 60%.
choice:
  - prompt: "Which planet is the largest?\nA) Mars\nB) Jupiter\nC) Saturn\nD) Venus"
    target: B
    replies:
      - Saturn is large, but Jupiter is larger, so B.
      - Jupiter (B) is the largest planet.
      - A and D are rocky and small. C comes second. That leaves B.
      - The largest planet is Jupiter.
      - I'd go with B, since Jupiter outweighs all the others together.
      - B) Jupiter. Saturn is the runner-up.
  - prompt: "Which gas do plants take in to make sugar?\nA) Oxygen\nB) Nitrogen\nC) Carbon dioxide\nD) Argon"
    target: C
    replies:
      - Plants give off oxygen, so A is wrong. Option C is correct.
      - They take in carbon dioxide, which is option C.
      - C. Option A is what they release.
      - Neither B nor D plays a part, and A is a product. It has to be C.
      - Photosynthesis uses carbon dioxide and water.
      - The right choice here is C) Carbon dioxide.
  - prompt: "Which number is prime?\nA) 21\nB) 27\nC) 33\nD) 37"
    target: D
    replies:
      - A, B and C are all multiples of 3. Only D is prime.
      - 37 has no divisor but 1 and itself, so it's D.
      - D, because the others divide by 3.
      - Option A is 3 times 7, option B is 3 times 9, and option C is 3 times 11. So D.
      - The prime is 37.
      - "Looking at each in turn, the prime one is (D)."
  - prompt: "Which organ pumps blood?\nA) The heart\nB) The liver\nC) The lungs\nD) The kidneys"
    target: A
    replies:
      - A is right. The lungs only add oxygen.
      - The heart pumps blood, so I pick A.
      - Not B, C or D. It is A.
      - That would be the heart, option A.
      - The heart.
      - Blood is pumped by the heart (A), and filtered by the kidneys (D).
