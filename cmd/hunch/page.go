package main

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/spf13/pflag"

	"github.com/hunch/hunch/monitor"
	"github.com/hunch/hunch/monitor/page"
)

const loopback = "127.0.0.1"

// livePage is the monitor's page, if the flags ask for one.
type livePage struct {
	asked   bool
	address string
	page    *page.Page
}

func (l *livePage) declare(flags *pflag.FlagSet) {
	flags.BoolVar(&l.asked, "page", false, "show a live page, on a free port of this machine alone")
	flags.Var(addressFlag(&l.address), "listen", "show the page here; it has no password (default host "+loopback+")")
}

// addressFlag takes loopback for a missing host, where package net would take every interface.
func addressFlag(target *string) checkedFlag {
	return checkedFlag{"[HOST:]PORT", "a port, such as 8080, or a host and a port, such as 0.0.0.0:8080", func(text string) bool {
		host, port, err := net.SplitHostPort(text)
		if err != nil {
			host, port = "", text
		}
		*target = net.JoinHostPort(cmp.Or(host, loopback), port)
		_, err = strconv.ParseUint(port, 10, 16)
		return err == nil
	}}
}

func (l *livePage) wanted() bool { return l.asked || l.address != "" }

func (l *livePage) add(r *monitor.Report) {
	if l.page != nil {
		l.page.Add(r)
	}
}

// serveDuring serves the page while a monitor follows its input, and then until a signal.
func (l *livePage) serveDuring(ctx context.Context, model string, follow func() error) error {
	if !l.wanted() {
		return follow()
	}
	listener, err := net.Listen("tcp", cmp.Or(l.address, loopback+":0"))
	if err != nil {
		return fmt.Errorf("the page cannot be served: %w; give another port with --listen", err)
	}
	l.page = page.New(filepath.Base(model))
	server := &http.Server{Handler: l.page, ReadTimeout: time.Minute, WriteTimeout: time.Minute}
	defer func() { _ = server.Close() }()
	failure := make(chan error, 1)
	go func() { failure <- server.Serve(listener) }()
	fmt.Fprintln(os.Stderr, announcement(listener.Addr().(*net.TCPAddr)))

	if err := follow(); err != nil || ctx.Err() != nil {
		return err
	}
	l.page.End()
	ctx = untilSignal(ctx)
	fmt.Fprintln(os.Stderr, "The input has ended. The page stays until Ctrl-C.")
	select {
	case <-ctx.Done():
		return nil
	case err := <-failure:
		return err
	}
}

func announcement(at *net.TCPAddr) string {
	host, audience := at.String(), ""
	if at.IP.IsUnspecified() {
		host = net.JoinHostPort(loopback, strconv.Itoa(at.Port))
	}
	if !at.IP.IsLoopback() {
		audience = "\nAnyone who can reach this port from another machine can read it too."
	}
	return "The page is at http://" + host + "/" + audience
}
