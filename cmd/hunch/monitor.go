package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hunch/hunch"
	"github.com/hunch/hunch/monitor"
)

type monitorCommand struct {
	inputs
	options monitor.Options
	quiet   bool
	live    livePage
	store   storeFlags
	encoder *json.Encoder // of the reports that this process prints
}

func newMonitorCommand() *cobra.Command {
	var c monitorCommand
	command := &cobra.Command{
		Use:   "monitor MODEL",
		Short: "Follow a stream of observations",
		Long: `Follow a stream of observations with a network of nodes, from a WebPPL file.

Each line of the input is JSON, such as {"time": 3, "vehicle": "a", "reading": 98.5}.
Each line of the output has the beliefs and the surprises, or why a line was set aside.

The monitor is in memory, unless --store or --nats keeps it. With --nats, a password or a token
is read from NATS_USER and NATS_PASSWORD, or NATS_TOKEN.`,
		Example: "  hunch monitor examples/vehicles.wppl < examples/vehicles.jsonl",
		RunE:    func(command *cobra.Command, _ []string) error { return c.run(command.Context()) },
	}
	c.declareUnbound(command)
	flags, o := command.Flags(), &c.options
	flags.Var(positiveFlag(&o.Lag, "TIME"), "lag", "use observations that are up to this late")
	flags.BoolVar(&o.Smooth, "smooth", false, "also report the beliefs about one lag ago")
	flags.Var(positiveFlag(&o.Forecast, "TIME"), "forecast", "also report the beliefs about this much later")
	flags.BoolVar(&c.quiet, "quiet", false, "report only answers, and lines that are set aside")
	flags.Var(positiveFlag(&o.Threshold, "NATS"), "threshold", "the surprise that prompts hypotheses (default 4)")
	flags.Var(countFlag(&o.Particles, 16), "particles", "how many, where they are needed (default 256)")
	flags.Var(positiveFlag(&o.Idle, "TIME"), "idle", "forget a key that is silent for this long")
	flags.Var(countFlag(&o.MaxKeys, 1), "max-keys", "the most keys of one kind (default 100000)")
	flags.Var(seedFlag(&o.Seed), "seed", "of the particles (default 0)")
	c.live.declare(flags)
	c.store.declare(flags)
	return command
}

func (c *monitorCommand) run(ctx context.Context) error {
	if err := c.store.check(); err != nil {
		return err
	} else if c.store.status {
		return c.store.printStatus(ctx)
	}
	model, err := hunch.Load(c.model)
	if err != nil {
		return err
	}
	prepared, err := c.prepare(ctx, model, hunch.Options{Print: func(line string) { fmt.Fprintln(os.Stderr, line) }})
	if err != nil {
		return err
	}
	if c.store.given() {
		ctx = untilSignal(ctx) // one signal ends both the monitor and its page
	}
	return c.live.serveDuring(ctx, c.model, func() error { return c.follow(ctx, monitor.NetworkOf(prepared)) })
}

// follow runs a monitor. One that is in memory runs until the input ends.
func (c *monitorCommand) follow(ctx context.Context, network *monitor.Network) error {
	out := bufio.NewWriterSize(os.Stdout, 1<<16)
	c.encoder = json.NewEncoder(out)
	c.encoder.SetEscapeHTML(false)
	if c.store.given() {
		return c.keep(ctx, network, out)
	}
	m, err := monitor.Start(ctx, network, c.options)
	if err != nil {
		return err
	}
	handle := m.Handle
	if c.absorbs() {
		handle = m.Absorb
	}
	for line, err := range monitor.Lines(flushingReader{os.Stdin, out}) {
		if err != nil {
			return err
		}
		for _, report := range handle(line) {
			if err := c.report(report, true); err != nil {
				return err
			}
		}
	}
	return errors.Join(out.Flush(), tellCounts(m.Counts()))
}

// absorbs reports whether nothing wants the reports of observations that are used.
func (c *monitorCommand) absorbs() bool { return c.quiet && !c.live.wanted() }

// report takes every report of every shard, one at a time. It prints those that are this process's own.
func (c *monitorCommand) report(r *monitor.Report, own bool) error {
	c.live.add(r)
	if !own || c.quiet && r.LogLikelihood != nil {
		return nil
	}
	return c.encoder.Encode(r)
}

// flushingReader sends the output before it waits for more input.
type flushingReader struct {
	io.Reader
	out *bufio.Writer
}

func (r flushingReader) Read(into []byte) (int, error) {
	if err := r.out.Flush(); err != nil {
		return 0, err
	}
	return r.Reader.Read(into)
}

// tellCounts says what was set aside. It is an error if everything was.
func tellCounts(c monitor.Counts) error {
	var aside []string
	for _, each := range []struct {
		count int
		what  string
	}{{c.Duplicate, "duplicate"}, {c.Late, "late"}, {c.Impossible, "impossible"}, {c.Failed, "faulty"}} {
		if each.count > 0 {
			aside = append(aside, fmt.Sprint(each.count, " ", each.what))
		}
	}
	if aside == nil {
		return nil
	} else if c.Used == 0 {
		return fmt.Errorf("no observation could be used: %s", strings.Join(aside, ", "))
	}
	_, err := fmt.Fprintf(os.Stderr, "Observations used: %d. Set aside: %s.\n", c.Used, strings.Join(aside, ", "))
	return err
}
