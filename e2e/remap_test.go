package e2e

import "testing"

func TestRemappedValuesAgreeWithCubeLib(t *testing.T) { checkTables(t, "remapped", "--remap") }
func TestWaitStatesAgreeWithCubeLib(t *testing.T)     { checkTables(t, "waits", "--remap") }
func TestDerivedValuesAgreeWithCubeLib(t *testing.T)  { checkTables(t, "derived") }
