from scenario import begin, end, midway, seed, show

begin()
import textwrap
midway(textwrap, "wrap")
import tabulate

seed()
show(tabulate.tabulate([["loss", 0.25], ["損失", 1]], ["name", "value"], "github"))
end()
