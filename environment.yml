name: benchproof
channels: [conda-forge, nodefaults]
dependencies: [python=3.11, pip]
