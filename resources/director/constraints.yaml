# PromptCraft constraints that an item can name. `rule` is shown to the model, and `avoids` is what the
# prompt must not name, even negated. `recognised_by` finds the constraint in an item that is only text.

locked_off:
  rule: the camera is locked off
  recognised_by: locked.off|static camera|fixed camera
  avoids: [pan, tilt, dolly, zoom, tracking shot, camera tracks, crane shot, orbit, handheld, gimbal,
    steadicam, drone, push in, pull back, camera move, camera movement, camera motion, camera shake]

no_people:
  rule: no people and no part of a person
  recognised_by: no (people|person|human)
  avoids: [person, people, man, woman, child, boy, girl, human, crowd, hand, finger, fingertip]

no_text:
  rule: no text, numerals or logos
  recognised_by: no (on.screen )?(text|logo|letter)
  avoids: [text, logo, letter, lettering, caption, subtitle, title, label, signage, typography, watermark,
    word, numeral, number, writing, inscription, branding, brand name]

interior:
  rule: interior only
  recognised_by: interior|indoor
  avoids: [outdoor, outdoors, exterior, outside, open air, street, highway, road, sky, skyline, horizon]

single_subject:
  rule: one subject and nothing else that draws the eye
  recognised_by: (single|one) subject
  avoids: [people, person, crowd, bystander, pedestrian, traffic, pair of, group of, row of, other vehicle,
    other car, other object, other subject, second subject]

single_take:
  rule: one continuous take
  recognised_by: (single|one|continuous) (take|shot)
  avoids: [cut to, no cut, without cut, jump cut, hard cut, smash cut, match cut, cutaway, intercut, montage,
    dissolve to, edit, transition]
