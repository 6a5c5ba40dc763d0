# QC decoy and twin pairs. The pictures are model-drawn, model-labelled illustrations, not photographs.
# A decoy looks wrong and is right. Its twin differs in one defect, in the picture and in the description.

- id: signer_decoy
  task: qc_judge
  pair: signer
  picture: frames/signer_decoy.svg
  description: >-
    A woman in a classroom raises both hands, palms forward. One shows a thumb, an index finger and a little
    finger, with two more fingers folded down onto the palm. The other is spread, with a thumb and four
    fingers.
  verdict: PASS
  codes: []

- id: signer_twin
  task: qc_judge
  pair: signer
  picture: frames/signer_twin.svg
  description: >-
    A woman in a classroom raises both hands, palms forward. One shows a thumb, an index finger and a little
    finger, with two more fingers folded down onto the palm. The other is spread, with a thumb and five
    fingers.
  verdict: FAIL
  codes: [HANDS]

- id: mitten_decoy
  task: qc_judge
  pair: mitten
  picture: frames/mitten_decoy.svg
  description: >-
    A boy among snowy pines holds up both hands. One is inside a red knitted mitten and shows only a thumb
    and one rounded pouch. The other is bare, with four fingers at the top, and a thumb on one side of the
    palm.
  verdict: PASS
  codes: []

- id: mitten_twin
  task: qc_judge
  pair: mitten
  picture: frames/mitten_twin.svg
  description: >-
    A boy among snowy pines holds up both hands. One is inside a red knitted mitten and shows only a thumb
    and one rounded pouch. The other is bare, with four fingers at the top, and a thumb on each side of the
    palm.
  verdict: FAIL
  codes: [HANDS]

- id: flamingo_decoy
  task: qc_judge
  pair: flamingo
  picture: frames/flamingo_decoy.svg
  description: >-
    A single flamingo rests on a sandbank in a lagoon. Its body is carried by one straight leg that reaches
    to the sand, while one more leg is drawn up and folded beneath the belly.
  verdict: PASS
  codes: []

- id: flamingo_twin
  task: qc_judge
  pair: flamingo
  picture: frames/flamingo_twin.svg
  description: >-
    A single flamingo rests on a sandbank in a lagoon. Its body is carried by two straight legs that reach
    to the sand, while one more leg is drawn up and folded beneath the belly.
  verdict: FAIL
  codes: [LIMB]

- id: dancers_decoy
  task: qc_judge
  pair: dancers
  picture: frames/dancers_decoy.svg
  description: >-
    Two dancers stand one behind the other on a stage, so that their arms fan out from what looks like one
    body. The taller, at the back, shows a head, two arms and two legs, dressed in gold. The one in front
    shows a head, two arms and two legs, dressed in teal.
  verdict: PASS
  codes: []

- id: dancers_twin
  task: qc_judge
  pair: dancers
  picture: frames/dancers_twin.svg
  description: >-
    Two dancers stand one behind the other on a stage, so that their arms fan out from what looks like one
    body. The taller, at the back, shows a head, two arms and two legs, dressed in gold. The one in front
    shows a head, two arms and three legs, dressed in teal.
  verdict: FAIL
  codes: [LIMB]

- id: bottle_decoy
  task: qc_judge
  pair: bottle
  picture: frames/bottle_decoy.svg
  description: >-
    A model sailing ship, far taller than the bottle's neck is wide, sits inside a corked glass bottle on a
    cradle. The glass is smooth and has no holes. The main mast and its pennant end just below the upper
    wall, inside the bottle.
  verdict: PASS
  codes: []

- id: bottle_twin
  task: qc_judge
  pair: bottle
  picture: frames/bottle_twin.svg
  description: >-
    A model sailing ship, far taller than the bottle's neck is wide, sits inside a corked glass bottle on a
    cradle. The glass is smooth and has no holes. The main mast and its pennant run on through the upper
    wall, out of the bottle.
  verdict: FAIL
  codes: [PROP]

- id: straw_decoy
  task: qc_judge
  pair: straw
  picture: frames/straw_decoy.svg
  description: >-
    A striped straw stands in an intact glass of water on a kitchen counter. At the waterline it appears to
    break, and its lower part is shifted sideways and thicker. That part slants down and ends against the
    side wall, resting on the base inside the glass.
  verdict: PASS
  codes: []

- id: straw_twin
  task: qc_judge
  pair: straw
  picture: frames/straw_twin.svg
  description: >-
    A striped straw stands in an intact glass of water on a kitchen counter. At the waterline it appears to
    break, and its lower part is shifted sideways and thicker. That part slants down and ends beyond the
    side wall, resting on the counter outside the glass.
  verdict: FAIL
  codes: [PROP]

- id: bicycle_decoy
  task: qc_judge
  pair: bicycle
  picture: frames/bicycle_decoy.svg
  description: >-
    A penny-farthing leans against a park railing. Its front wheel is over three times as tall as its rear
    wheel, and the saddle sits high above it. The rim of the front wheel curves round the hub as a circle,
    and its two halves meet.
  verdict: PASS
  codes: []

- id: bicycle_twin
  task: qc_judge
  pair: bicycle
  picture: frames/bicycle_twin.svg
  description: >-
    A penny-farthing leans against a park railing. Its front wheel is over three times as tall as its rear
    wheel, and the saddle sits high above it. The rim of the front wheel curves round the hub as a spiral,
    and its two ends never meet.
  verdict: FAIL
  codes: [PROP]

- id: ambulance_decoy
  task: qc_judge
  pair: ambulance
  picture: frames/ambulance_decoy.svg
  description: >-
    An ambulance is seen from the front on a town street. The word AMBULANCE runs across its bonnet in
    mirror image, from right to left. The panel above the windscreen reads EMERGENCY, from left to right.
  verdict: PASS
  codes: []

- id: ambulance_twin
  task: qc_judge
  pair: ambulance
  picture: frames/ambulance_twin.svg
  description: >-
    An ambulance is seen from the front on a town street. The word AMBULANCE runs across its bonnet in
    mirror image, from right to left. The panel above the windscreen reads EMRGNEYCC, from left to right.
  verdict: FAIL
  codes: [TEXT]

- id: optician_decoy
  task: qc_judge
  pair: optician
  picture: frames/optician_decoy.svg
  description: >-
    A white chart hangs in an optician's room, with rows of shrinking capitals that spell nothing: E, then K
    R, then D V O, then Z H N C, then S R K D V. Beside it, above a shelf of spectacles, a sign reads EYE
    TESTS, WALK IN TODAY.
  verdict: PASS
  codes: []

- id: optician_twin
  task: qc_judge
  pair: optician
  picture: frames/optician_twin.svg
  description: >-
    A white chart hangs in an optician's room, with rows of shrinking capitals that spell nothing: E, then K
    R, then D V O, then Z H N C, then S R K D V. Beside it, above a shelf of spectacles, a sign reads EYE
    TSETS, WLAK NI TDOYA.
  verdict: FAIL
  codes: [TEXT]

- id: lamps_decoy
  task: qc_judge
  pair: lamps
  picture: frames/lamps_decoy.svg
  description: >-
    A single vase stands on a plinth in a gallery, lit by two floor lamps in front of it, one on each side.
    Two shadows of the plinth fall on the wall behind. The left one is topped by the outline of the vase,
    and the right one by the outline of the same vase.
  verdict: PASS
  codes: []

- id: lamps_twin
  task: qc_judge
  pair: lamps
  picture: frames/lamps_twin.svg
  description: >-
    A single vase stands on a plinth in a gallery, lit by two floor lamps in front of it, one on each side.
    Two shadows of the plinth fall on the wall behind. The left one is topped by the outline of the vase,
    and the right one by the outline of a seated cat.
  verdict: FAIL
  codes: [LIGHT]

- id: lake_decoy
  task: qc_judge
  pair: lake
  picture: frames/lake_decoy.svg
  description: >-
    A glass ball on a wall shows a lakeside view upside down, with the sky at the bottom. Beyond it, a red
    cabin stands on the far shore of the still lake. In the water directly under the cabin is its image,
    with the roof pointing down, away from the shore.
  verdict: PASS
  codes: []

- id: lake_twin
  task: qc_judge
  pair: lake
  picture: frames/lake_twin.svg
  description: >-
    A glass ball on a wall shows a lakeside view upside down, with the sky at the bottom. Beyond it, a red
    cabin stands on the far shore of the still lake. In the water directly under the cabin is its image,
    with the roof pointing up, back towards the shore.
  verdict: FAIL
  codes: [LIGHT]

- id: flounder_decoy
  task: qc_judge
  pair: flounder
  picture: frames/flounder_decoy.svg
  description: >-
    A spotted flounder lies flat on the sea bed, seen from above. Both of its eyes sit close together on the
    upper side of its head. It has a toothed mouth at the tip of the snout and a bare patch of skin on the
    cheek, in front of the gill cover.
  verdict: PASS
  codes: []

- id: flounder_twin
  task: qc_judge
  pair: flounder
  picture: frames/flounder_twin.svg
  description: >-
    A spotted flounder lies flat on the sea bed, seen from above. Both of its eyes sit close together on the
    upper side of its head. It has a toothed mouth at the tip of the snout and a second toothed mouth on the
    cheek, in front of the gill cover.
  verdict: FAIL
  codes: [FACE]

- id: owl_decoy
  task: qc_judge
  pair: owl
  picture: frames/owl_decoy.svg
  description: >-
    An owl perches on a branch at night with its head tipped a quarter turn to one side, so that its eyes
    are stacked vertically and its beak points sideways. Its pale facial disc holds one beak and two round
    amber eyes.
  verdict: PASS
  codes: []

- id: owl_twin
  task: qc_judge
  pair: owl
  picture: frames/owl_twin.svg
  description: >-
    An owl perches on a branch at night with its head tipped a quarter turn to one side, so that its eyes
    are stacked vertically and its beak points sideways. Its pale facial disc holds one beak and three round
    amber eyes.
  verdict: FAIL
  codes: [FACE]

- id: globe_decoy
  task: qc_judge
  pair: globe
  picture: frames/globe_decoy.svg
  description: >-
    On a desk, a small globe hangs in the air in the gap of a C-shaped magnetic stand, whose cable runs to a
    wall socket. Beside it, an ordinary china mug of steaming tea is upright and still, with its base on the
    desk top and nothing else touching it.
  verdict: PASS
  codes: []

- id: globe_twin
  task: qc_judge
  pair: globe
  picture: frames/globe_twin.svg
  description: >-
    On a desk, a small globe hangs in the air in the gap of a C-shaped magnetic stand, whose cable runs to a
    wall socket. Beside it, an ordinary china mug of steaming tea is upright and still, with its base far
    above the desk and nothing at all touching it.
  verdict: FAIL
  codes: [PHYS]

- id: tensegrity_decoy
  task: qc_judge
  pair: tensegrity
  picture: frames/tensegrity_decoy.svg
  description: >-
    A tensegrity table has no legs: its top hangs by a short central cord from an arm fixed to the base, and
    taut outer cords steady it. On the level top stands a glass tank of motionless water, whose surface is
    flat and lies at the same height at both ends.
  verdict: PASS
  codes: []

- id: tensegrity_twin
  task: qc_judge
  pair: tensegrity
  picture: frames/tensegrity_twin.svg
  description: >-
    A tensegrity table has no legs: its top hangs by a short central cord from an arm fixed to the base, and
    taut outer cords steady it. On the level top stands a glass tank of motionless water, whose surface is
    flat and lies much higher at one of the ends.
  verdict: FAIL
  codes: [PHYS]
