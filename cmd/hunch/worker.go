package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/hunch/hunch/queue"
)

func newWorkerCommand() *cobra.Command {
	var nats natsFlags
	var threads int
	command := &cobra.Command{
		Use:   "worker --nats URL",
		Short: "Take fits from a queue",
		Long: `Take fits from the queue of a NATS cluster, where hunch run --nats puts them.

Ctrl-C hands the running fits back, for another worker. A second Ctrl-C exits at once.
A password or a token is read from NATS_USER and NATS_PASSWORD, or NATS_TOKEN.`,
		Example: "  hunch worker --nats nats://localhost:4222",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 || !nats.given() { // an argument is not repeated, since it may be a URL with a password
				return errors.New("a worker takes no arguments, and needs the queue's server, as in --nats nats://localhost:4222")
			}
			return nil
		},
		RunE: func(command *cobra.Command, _ []string) error {
			ctx := untilSignal(command.Context())
			q, err := nats.queue(ctx, printNotice)
			if err != nil {
				return err
			}
			return errors.Join(q.Work(ctx, threads), q.Close())
		},
	}
	command.Flags().SortFlags = false
	nats.declare(command.Flags(), "the servers that hold the queue")
	command.Flags().Var(countFlag(&threads, 1), "threads", "number of threads, and of fits at once (default: all cores)")
	return command
}

func (n *natsFlags) queue(ctx context.Context, notify func(string)) (*queue.Queue, error) {
	cluster, err := n.settings()
	if err != nil {
		return nil, err
	}
	return queue.Connect(ctx, cluster, notify)
}

func printNotice(notice string) { fmt.Fprintln(os.Stderr, time.Now().Format(time.DateTime), notice) }
