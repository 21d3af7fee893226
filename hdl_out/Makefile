NAMES = seven_segment cpu_control parity aes_sbox
SEMSYNTH ?= uv run semsynth

all: $(NAMES:=.v)

%.v: ../examples/%.pla
	$(SEMSYNTH) $< -o $*.v -o $*.py
