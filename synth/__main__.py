from semsynth.cli import main

main(prog_name="semsynth")
