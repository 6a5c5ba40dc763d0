"""Small drawings, each with one piece of CSS."""

BOX = '<rect id="box" class="a b" x="20" y="30" width="40" height="20" {}/>'
DISC = '<circle cx="70" cy="70" r="15"/>'
GRADIENT = '<linearGradient id="g"><stop/><stop offset="1" stop-color="blue"/></linearGradient>'


def drawing(body, root=""):
    ground = '<path d="M0 90h100v10H0z" fill="#5a3"/>'
    return f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 100 100" {root}>{body}{ground}</svg>'


def sheet(css, attributes=""):
    return drawing(f"<style>{css}</style>{GRADIENT}<g>{BOX.format(attributes)}{DISC}</g>")


def box(attributes):
    return drawing(GRADIENT + BOX.format(attributes))


def styled(css):
    return box(f'style="{css}"')


def text(css):
    return drawing(f'<text x="10" y="50" font-family="DejaVu Sans" font-size="24" style="{css}">Hi yo</text>')


def backed(css):
    return drawing(DISC, f'style="{css}"')


SHEETS = [
    ".a{fill:red}",
    "rect{fill:red} #box{fill:blue} .a{fill:green}",
    ".a{fill:red!important} #box{fill:blue}",
    ".a{fill:red!important} #box{fill:blue!important}",
    "g > rect + circle, [x='20']{fill:red}",
    "rect ~ circle{fill:red}",
    "g :nth-child(2){fill:red} g :nth-of-type(1){stroke:blue;stroke-width:4}",
    ":is(.a, circle):not(:last-child){fill:red}",
    "g:has(circle){fill:red}",
    "[class^=a]{fill:red}",
    "rect:hover, circle{fill:red} rect::before{fill:blue}",
    "rect:nonsense, circle{fill:red}",
    "g{fill:blue; rect{fill:red} &amp; > circle{stroke:red;stroke-width:5}}",
    "@media (prefers-color-scheme: dark){rect{fill:red}} @media (min-width: 10px){circle{fill:blue}}",
    "@media print{rect{fill:red}} @media not print{circle{fill:blue}}",
    "@supports (fill: red){rect{fill:red}}",
    "@layer base{#box{fill:red} circle{fill:red}} rect{fill:blue}",
    "@font-face{src:url(x.woff)} rect{fill:red}",
    "/* a { */ rect{FILL:RED; /* b */ stroke:Blue}",
    "<![CDATA[ g > rect{fill:red} ]]>",
    ":root{--a:red;--b:var(--a)} g{--a:blue} rect{fill:var(--b)} circle{fill:var(--c, var(--a))}",
    "g{fill:blue} rect{fill:red;fill:var(--missing)} circle{--a:var(--a);fill:var(--a, red)}",
    "svg{--h:200;--w:3px} rect{fill:hsl(var(--h) 80% 50%);stroke:red;stroke-width:calc(var(--w) * 2 + 1px)}",
    "rect{fill:red;fill:nonsense}",
    "g{fill:red} rect{fill:blue;fill:unset} circle{fill:initial}",
    "circle{r:25px;cx:50px;cy:40%} rect{width:10px;height:60px;x:5px;rx:5px}",
    "path{d:path('M0 0h50v20z')}",
    "stop{stop-color:oklch(70% 0.2 140)} rect{fill:url('#g')}",
    "svg{background:#124}",
    "g{transform:rotate(20deg);transform-origin:center;transform-box:fill-box}",
    "g{color:red} rect{fill:currentcolor} circle{fill:color-mix(in srgb, currentColor 50%, blue)}",
    "svg{--rgb:255, 0, 0;--n:2} rect{fill:rgba(var(--rgb), .5);rotate:calc(var(--n) * -5deg)}",
    "g{--c:red} rect{--c:inherit;fill:var(--c, blue)} circle{--c:initial;fill:var(--c, blue)}",
    "rect{opacity:.5;opacity:x;-webkit-transform:rotate(20deg)} circle{r:-3px}",
    "circle{clip-path:ellipse(50% 20% at 50% 50%);stroke:red;stroke-width:6}",
    "rect{display:none} circle{visibility:hidden}",
    "body{background:red} rect{transition:fill 1s;cursor:pointer}",
]
COLOURS = [
    *("rebeccapurple", "#f808", "rgb(100% 50% 0%)", "rgb(255 0 0 / .5)", "rgba(255,0,0,50%)", "RGB(255,0,0)"),
    *(
        "rgb(255.5, 20.2, 0)",
        "hsl(200,80%,50%)",
        "hsla(200,80%,50%,.5)",
        "hsl(.5turn 80% 50%)",
        "transparent",
    ),
    *("hsl(200deg,80%,50%)", "hwb(200 10% 20%)", "lab(60 50 -40)", "lch(60 60 140)", "oklab(.6 .1 -.1)"),
    *(
        "color(srgb 1 .5 0)",
        "color(srgb-linear .2 .5 0)",
        "color(display-p3 .8 .4 .2)",
        "light-dark(red, blue)",
    ),
    *(
        "color-mix(in srgb, red 30%, blue)",
        "color-mix(in oklab, red, white)",
        "color-mix(in oklch, red, blue)",
    ),
    *("color-mix(in srgb, red 40%, transparent)", "url(#missing) red", "url(#missing)", "nonsense"),
]
STYLES = [
    "transform:translate(10px, 20%) rotate(.1turn) scale(1.2)",
    "transform:translate(30, 30)",
    "transform:rotate(30)",
    "transform:scale(1.5)",
    "transform:skewX(20deg) translateY(1em)",
    "transform:skew(10deg, 20deg)",
    "transform:matrix(1, .2, 0, 1, 5, 5)",
    "transform:translate3d(20px, 20px, 0) rotateZ(10deg) rotateY(180deg);transform-origin:center",
    "translate:10px 20px;rotate:20deg;scale:1.2 50%;transform:translateX(5px)",
    "rotate:45deg;transform-origin:top right",
    "transform:rotate(45deg);transform-origin:50% 50%;transform-box:fill-box",
    "transform:translate(50%, 100%) scale(.5);transform-box:fill-box",
    "opacity:50%",
    "fill:red;mix-blend-mode:multiply;stroke:blue;stroke-width:.5rem;paint-order:stroke",
    "stroke:red;stroke-width:5px;stroke-dasharray:8px, 4px",
    "filter:blur(3px)",
    "filter:drop-shadow(8px 8px 0 rgb(255 0 0 / 80%))",
    "fill:red;filter:hue-rotate(90deg) brightness(150%)",
    "filter:url(#missing)",
    "clip-path:url(#missing);mask:url(#missing)",
    "clip-path:circle(30%)",
    "clip-path:polygon(0 0, 100% 0, 50% 100%)",
    "clip-path:inset(20% 10%)",
    "border-radius:50%;box-shadow:0 0 9px red;background:red;z-index:2",
]
ATTRIBUTES = [
    'transform="rotate(30)" transform-origin="center"',
    'transform="rotate(30)" transform-origin="40 40"',
    'transform="rotate(30)" style="transform-origin:center;transform-box:fill-box"',
    'transform="rotate(30)" style="translate:20px"',
    'transform="rotate(30)" style="transform:none"',
    'transform="rotate(30)" style="transform:translate(30, 30)"',
    'transform="rotate(30deg)"',
    'transform="translate(20px, 20px)"',
    'transform="translateX(20)"',
    'fill="var(--a, red)"',
    'fill="red" style="fill:nonsense"',
    'filter="url(#missing)"',
    'fill="Red" stroke="currentcolor" stroke-width="4"',
    'rx="calc(5px + 5px)"',
    'mix-blend-mode="difference" fill="red"',
]
BACKGROUNDS = [
    "background:#124",
    "background-color:#124",
    "background-color:rgb(0 0 255 / 50%)",
    "--sky:skyblue;background:var(--sky)",
    "background:linear-gradient(to right, red, blue 70%, white)",
    "background:linear-gradient(135deg, red 0%, yellow, blue 100%)",
    "background:gold linear-gradient(to top left, red, transparent)",
    "background-image:radial-gradient(circle at 30% 30%, white, navy)",
    "background:radial-gradient(red, blue)",
    "max-width:100%;height:auto;display:block;margin:auto",
    "opacity:.5;background:red",
]
TEXTS = ["font:20px/1.2 monospace", "font-size:2rem", "font-size:x-large", "text-transform:uppercase"]
OTHERS = [
    drawing(
        f"<style>use{{--c:red}} #box{{fill:var(--c)}}</style><defs>{BOX.format('')}</defs>"
        '<use href="#box"/><use href="#box" y="30" style="--c:blue"/>'
    ),
    drawing(f'<style media="print">rect{{fill:red}}</style>{BOX.format("")}'),
    sheet("rect{fill:red}", 'fill="blue" style="stroke:blue;stroke-width:5"'),
    sheet("rect{fill:red!important}", 'style="fill:blue"'),
    '<svg xmlns="http://www.w3.org/2000/svg" width="200" height="100" viewBox="-50 -50 100 100" '
    'style="background:linear-gradient(red, blue)"><circle r="30"/></svg>',
    '<svg xmlns="http://www.w3.org/2000/svg" width="200" height="100" viewBox="-50 -50 100 100" '
    'style="background-color:red"><circle r="30"/></svg>',
    f'<svg xmlns="http://www.w3.org/2000/svg" width="100" height="150" style="background:red">{DISC}</svg>',
    drawing('<g style="--c:red"><circle id="k" r="30" fill="var(--c, green)"/></g><use href="#k" x="70"/>'),
    drawing(
        '<g transform="translate(50 50)" style="transform-box:fill-box;transform-origin:center;rotate:30deg">'
        '<path d="M0 0c10-30 20 30 30 0z"/><g transform="rotate(40 3 3) skewX(10)"><ellipse rx="20" ry="5"/>'
        '</g><polygon points="0,0 -20,10 -5,20"/></g>'
    ),
]
RESOLVED = [
    *map(sheet, SHEETS),
    *(box(f'fill="{colour}"') for colour in COLOURS),
    *map(styled, STYLES),
    *map(box, ATTRIBUTES),
    *map(backed, BACKGROUNDS),
    *map(text, TEXTS),
    *OTHERS,
]
FLAGGED = [
    (styled("outline:4px solid red"), "other_css"),
    (styled("mask:linear-gradient(black, transparent)"), "other_css"),
    (styled("fill:rgb(from red r g 255)"), "modern_colours"),
    (styled("transform:perspective(50px) rotateY(40deg)"), "css_transforms"),
    (box('pathLength="4" stroke="red" stroke-width="6" stroke-dasharray="2"'), "stroke_scaling"),
    (backed("background:conic-gradient(red, blue)"), "other_css"),
    (backed("border:9px solid red"), "other_css"),
    (backed("transform:scaleX(-1)"), "css_transforms"),
    (text("text-shadow:3px 3px red"), "other_css"),
    (text("font-family:Arial"), "substitute_font"),
]
