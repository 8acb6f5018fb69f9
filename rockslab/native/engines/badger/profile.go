package main

import (
	"bytes"
	"runtime"
	"runtime/pprof"
	"slices"
	"strings"

	"github.com/google/pprof/profile"
)

// profiler runs Go's own profilers, since no outside one can follow a goroutine's stack.
type profiler struct {
	kind string
	cpu  bytes.Buffer
}

// Allocations are sampled only while a profile asks for them.
func init() { runtime.MemProfileRate = 0 }

func (p *profiler) start(kind string) error {
	p.kind = kind
	switch kind {
	case "cpu":
		return pprof.StartCPUProfile(&p.cpu)
	case "waiting":
		runtime.SetBlockProfileRate(1)
	case "allocation":
		runtime.MemProfileRate = 16 << 10
	}
	return nil
}

// end gives each stack, from its root, with a count and a weight: CPU time, waiting time or bytes.
func (p *profiler) end() (object, error) {
	encoded := &p.cpu
	if p.kind == "cpu" {
		pprof.StopCPUProfile()
	} else {
		runtime.GC() // the allocation profile is as of the last collection
		name := map[string]string{"waiting": "block", "allocation": "allocs"}[p.kind]
		if err := pprof.Lookup(name).WriteTo(encoded, 0); err != nil {
			return nil, err
		}
	}
	parsed, err := profile.Parse(encoded)
	if err != nil {
		return nil, err
	}
	stacks := []object{}
	for _, sample := range parsed.Sample {
		var frames []string
		for _, location := range sample.Location {
			for _, line := range location.Line {
				name := strings.Replace(line.Function.Name, "/v4.", ".", 1)
				frames = append(frames, name[strings.LastIndex(name, "/")+1:])
			}
		}
		if strings.Join(frames, "") == "" {
			frames = []string{"[outside Go]"}
		}
		slices.Reverse(frames)
		stacks = append(stacks, object{"stack": strings.Join(frames, ";"), "samples": sample.Value[0], "weight": sample.Value[1]})
	}
	return object{"stacks": stacks}, nil
}
