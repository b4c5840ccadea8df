package synth

import (
	"math"

	"cubist/cube"
)

// Demo returns the profile of a simulated run of the program in [DemoSources], the same one each time.
//
// It has three faults to find. The smoke fills a few ranks' blocks, whose neighbours wait in MPI_Waitall and whose
// threads wait for each other. One node is slow, so all others wait in the solver's MPI_Allreduce. And part of the
// multigrid cycle is serial, which leaves threads idle.
func Demo() *cube.Experiment {
	e := &cube.Experiment{
		Format: "simulation",
		Attrs: cube.Attrs{
			{Key: "Creator", Value: "cubist's demo"},
			{Key: "Origin", Value: "Simulated, not measured: a model of the program plume on 8 nodes"},
		},
		System: cluster(demoRanks, demoThreads, demoRanksPerNode),
		Topologies: []cube.Topology{
			grid("Domain", demoThreads,
				cube.Dimension{Name: "x", Size: demoSide, Periodic: true},
				cube.Dimension{Name: "y", Size: demoSide, Periodic: true},
				cube.Dimension{Name: "z", Size: demoSide}),
			grid("Process x Thread", 1,
				cube.Dimension{Name: "Process", Size: demoRanks}, cube.Dimension{Name: "Thread", Size: demoThreads}),
		},
	}
	p := &plume{machine{recorder{current: &callPath{}, weight: 1}}}
	program := p.child("plume", func() (cube.Region, *cube.CallSite) {
		return cube.Region{
			Name: "plume", MangledName: "plume", Paradigm: "measurement", Role: "artificial", Begin: -1, End: -1,
		}, nil
	})
	p.visit(program, onMasters(everyRank(1)), func() {
		p.serially(streaming, everyRank(0.004))
		p.call("main", p.main)
	})
	finish(e, program)
	return e
}

// plume follows the C source, function by function.
type plume struct{ machine }

const (
	blockSide  = 96
	blockCells = blockSide * blockSide * blockSide
	levels     = 3

	checkpoints, stepsPerCheckpoint = 4, 50
	solverIterations                = 12
)

// particles returns how many a rank's block holds. The smoke rises along z, and widens and drifts as it does.
func particles(rank int) float64 {
	x, y, z := coordinates(rank)
	height := float64(z)
	dx, dy, width := float64(x)-0.9-0.2*height, float64(y)-1.0-0.08*height, 0.55+0.17*height
	return math.Round(3e5 + 2.6e6/(1+0.22*height)*math.Exp(-(dx*dx+dy*dy)/(2*width*width)))
}

func onRankZero(n float64) func(rank int) float64 {
	return func(rank int) float64 { return n * float64(1-min(rank, 1)) }
}

func (p *plume) main() {
	p.leaf("MPI_Init_thread", spinning, func(rank int) float64 { return 0.55 + 0.1*unit(0, rank/demoRanksPerNode) })
	p.call("set_up", p.setUp)
	p.repeat(checkpoints, func() {
		p.repeat(stepsPerCheckpoint, func() { p.call("time_step", p.timeStep) })
		p.call("write_checkpoint", p.writeCheckpoint)
	})
	p.call("report", func() { p.collective("MPI_Reduce", 0, everyRank(8), onRankZero(8*demoRanks)) })
	p.synchronize("MPI_Finalize", 0.02)
}

func (p *plume) setUp() {
	const settingsBytes = 24
	p.leaf("MPI_Comm_rank", arithmetic, everyRank(1e-6))
	p.calls("read_settings", onRankZero(1), func() { p.serially(gathering, onRankZero(0.03)) })
	p.collective("MPI_Bcast", 0, onRankZero(settingsBytes*demoRanks), everyRank(settingsBytes))
	p.call("decompose_domain", func() {
		p.leaf("MPI_Comm_size", arithmetic, everyRank(1e-6))
		p.leaf("MPI_Dims_create", arithmetic, everyRank(8e-6))
		p.synchronize("MPI_Cart_create", 0.004)
		p.calls("MPI_Cart_shift", everyRank(3), func() {})
	})
	for range 8 {
		p.call("new_field", func() { p.eachCell(blockCells, 9e-9, streaming) })
	}
	for i := range 2 * levels {
		p.call("new_field", func() { p.eachCell(blockCells>>(i/2*3), 9e-9, streaming) })
	}
}

// eachCell is a parallel loop that deals cells evenly to the threads.
func (p *plume) eachCell(cells int, secondsEach float64, how style) {
	p.parallel(func() {
		p.onThreads(how, func(int, int) float64 { return float64(cells) * secondsEach / demoThreads })
	})
}

func (p *plume) allreduce() {
	p.collective("MPI_Allreduce", 0, everyRank(8*demoRanks), everyRank(8*demoRanks))
}

func (p *plume) timeStep() {
	p.call("choose_time_step", func() {
		p.eachCell(blockCells, 4e-9, streaming)
		p.allreduce()
	})
	p.call("advance_momentum", func() {
		for range 3 {
			p.call("exchange_halo", p.exchangeHalo)
			p.call("advect", func() { p.eachCell(blockCells, 42e-9, arithmetic) })
			p.call("diffuse", func() { p.eachCell(blockCells, 17e-9, streaming) })
		}
	})
	p.call("solve_pressure", p.solvePressure)
	p.call("advance_particles", func() {
		p.call("push_particles", p.pushParticles)
		p.call("migrate_particles", p.migrateParticles)
	})
}

func (p *plume) exchangeHalo() {
	const faceCells = blockSide * blockSide
	copying := everyRank(6 * faceCells * 1.5e-9)
	p.exchange(everyRank(8*faceCells), func() { p.leaf("pack_faces", gathering, copying) })
	p.leaf("unpack_faces", gathering, copying)
}

func (p *plume) solvePressure() {
	addScaled := func() { p.call("add_scaled", func() { p.eachCell(blockCells, 2.5e-9, streaming) }) }
	dotProduct := func() {
		p.call("dot_product", func() {
			p.eachCell(blockCells, 2e-9, streaming)
			p.allreduce()
		})
	}
	addScaled()
	p.repeat(solverIterations, func() {
		p.vCycle(0)
		dotProduct()
		addScaled()
		p.call("exchange_halo", p.exchangeHalo)
		p.call("apply_laplacian", func() { p.eachCell(blockCells, 11e-9, streaming) })
		dotProduct()
		addScaled()
		addScaled()
	})
}

func (p *plume) vCycle(level int) {
	cells := blockCells >> (3 * level)
	p.call("v_cycle", func() {
		p.call("smooth", func() { p.eachCell(cells, 19e-9, streaming) })
		if level+1 < levels {
			p.leaf("coarsen", gathering, everyRank(float64(cells)*0.3e-9))
			p.vCycle(level + 1)
			p.leaf("refine", streaming, everyRank(float64(cells)*0.6e-9))
		}
	})
}

func (p *plume) pushParticles() {
	// Threads get equally many particles, but the newest come last and lie scattered over the block.
	forEach := func(name string, secondsEach, scatter float64, how style) {
		share := func(location int) float64 { return particles(location/demoThreads) / demoThreads }
		p.visit(p.callee(name), share, func() {
			p.onThreads(how, func(rank, thread int) float64 {
				return share(master(rank)) * secondsEach * (1 + scatter*float64(thread*thread))
			})
		})
	}
	p.parallel(func() {
		p.onThreads(arithmetic, func(rank, _ int) float64 { return particles(rank) / demoThreads * 4e-9 })
		forEach("interpolate_velocity", 78e-9, 0.06, gathering)
		forEach("apply_drag", 45e-9, 0, arithmetic)
	})
}

func (p *plume) migrateParticles() {
	const particleBytes, leavingShare = 48, 0.004
	p.exchange(func(from int) float64 { return particleBytes * math.Round(leavingShare*particles(from)) }, func() {
		p.leaf("sort_out_leavers", streaming, func(rank int) float64 { return particles(rank) * 3e-9 })
	})
	p.calls("MPI_Get_count", everyRank(6), func() {})
}

func (p *plume) writeCheckpoint() {
	p.synchronize("MPI_File_open", 0.012)
	for range 3 {
		p.synchronize("MPI_File_write_at_all", 0.11)
	}
	p.synchronize("MPI_File_close", 0.02)
}
