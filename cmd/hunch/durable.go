package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/pflag"

	"github.com/hunch/hunch/monitor"
	"github.com/hunch/hunch/monitor/durable"
)

// storeFlags say where a monitor is kept, if not in memory.
type storeFlags struct {
	nats            natsFlags
	place           durable.Place
	options         durable.Options
	shards, backlog int
	acks, status    bool
}

func (s *storeFlags) declare(flags *pflag.FlagSet) {
	flags.Var(checkedFlag{"FOLDER", "a folder's name", pathFlag(&s.place.Folder).set}, "store", "keep the monitor here, and go on from what is there")
	s.nats.declare(flags, "keep it on these servers, and share it with other processes")
	flags.Var(nameFlag(&s.place.Name), "name", "tells it from the others that are kept there (default main)")
	flags.Var(countFlag(&s.shards, 1), "shards", "how many parts a new one has, to run at once (default 1)")
	flags.Var(countFlag(&s.backlog, 4), "backlog", "how many MiB of lines may wait in a new one (default 128)")
	flags.Var(durationFlag(&s.options.Lease), "lease", "take the shards of a process that is silent for this long (default 5s)")
	flags.BoolVar(&s.acks, "ack", false, `print {"stored": N} when N lines of the input are safe`)
	flags.BoolVar(&s.status, "status", false, "print the counts of one that is kept, and exit")
}

func (s *storeFlags) given() bool { return s.place.Folder != "" || s.nats.given() }

func (s *storeFlags) check() (err error) {
	const mostBacklog = 1 << 20
	switch {
	case s.place.Folder != "" && s.nats.given():
		return misuse("give either --store or --nats")
	case !s.given() && (s.place.Name != "" || s.shards+s.backlog != 0 || s.options.Lease != 0 || s.acks || s.status):
		return misuse("--name, --shards, --backlog, --lease, --ack and --status need --store FOLDER or --nats URL")
	case s.backlog > mostBacklog:
		return misuse("--backlog is in MiB, and can be at most %d", mostBacklog)
	}
	s.place.Cluster, err = s.nats.settings()
	return err
}

func (s *storeFlags) printStatus(ctx context.Context) error {
	status, err := durable.Inspect(ctx, s.place)
	if err != nil {
		return err
	}
	return json.NewEncoder(os.Stdout).Encode(status)
}

// keep runs a monitor in a folder until the input ends, or in a cluster until a signal.
func (c *monitorCommand) keep(ctx context.Context, network *monitor.Network, out *bufio.Writer) error {
	options := c.store.options
	options.Options, options.Quiet, options.Flush, options.Notify = c.options, c.absorbs(), out.Flush, printNotice
	options.Shards, options.Backlog = c.store.shards, c.store.backlog<<20
	options.Report = func(r *monitor.Report) error { return c.report(r, true) }
	if c.live.wanted() {
		options.Overhear = func(r *monitor.Report) error { return c.report(r, false) }
	}
	process, err := durable.Start(ctx, c.store.place, network, options)
	if errors.Is(err, context.Canceled) {
		return nil
	} else if err != nil {
		return err
	}
	var acknowledge func(int) error
	if c.store.acks {
		acknowledge = func(lines int) error {
			_, err := fmt.Fprintf(out, "{\"stored\":%d}\n", lines)
			return errors.Join(err, out.Flush())
		}
	}
	if input, reports := process.Subjects(); c.store.nats.given() {
		printNotice(fmt.Sprintf("taking lines from %s and from standard input, and reporting to %s, until Ctrl-C", input, reports))
	}
	fed := make(chan error, 1)
	go func() { fed <- process.Feed(ctx, os.Stdin, acknowledge) }() // a read of the input cannot be interrupted
	var status durable.Status
	select {
	case <-process.Done():
	case err = <-fed:
		if err == nil && c.store.nats.given() {
			<-process.Done()
		} else if err == nil {
			status, err = process.Drain(ctx)
		}
	}
	if failure := process.Close(); failure != nil || ctx.Err() != nil {
		return failure
	} else if err != nil {
		return err
	}
	return tellCounts(status.Counts)
}
