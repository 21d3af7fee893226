# make       turns each table into proven Verilog, with a testbench and reports, in build/
# make test  simulates the testbenches with Icarus Verilog, and runs the regression tests

TABLES = cpu_control seven_segment
SEMSYNTH_FLAGS ?=
vpath %.pla ..

.PHONY: all test clean
all: $(TABLES:%=build/%.v)

# One run makes all the targets of a pattern rule. If it fails, it changes none of them.
build/%.v build/%_tb.v build/%.json build/%.html: %.pla Makefile
	@mkdir -p build
	semsynth $< $(SEMSYNTH_FLAGS) -o build/$*.v --testbench build/$*_tb.v \
		--report build/$*.json --report build/$*.html

build/%.passed: build/%.v build/%_tb.v
	iverilog -o build/$*.vvp $^
	vvp build/$*.vvp
	@touch $@

.SECONDARY:

test: all $(TABLES:%=build/%.passed)
	python -m pytest -q test_regression.py

clean:
	rm -rf build
