from septet.cli.main import main

main()
