from crewline.cli.main import main

main()
